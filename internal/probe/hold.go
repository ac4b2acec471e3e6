package probe

import (
	"net/url"
	"time"
)

// A Hold asks the gate to keep a probe waiting, as it would a call for a person,
// and so shows the proxy's timeouts. The gate holds it no longer than its pack's wait.
type Hold struct{ Check, Response time.Duration }

// Encode gives the value of a request's [Header].
func (h Hold) Encode() string {
	if h == (Hold{}) {
		return "1"
	}
	return url.Values{"check": {h.Check.String()}, "response": {h.Response.String()}}.Encode()
}

// DecodeHold takes what it cannot read for no hold.
func DecodeHold(text string) Hold {
	values, _ := url.ParseQuery(text)
	return Hold{Check: durationOf(values, "check"), Response: durationOf(values, "response")}
}

func durationOf(values url.Values, name string) time.Duration {
	duration, _ := time.ParseDuration(values.Get(name)) // zero if it is absent
	return max(duration, 0)
}
