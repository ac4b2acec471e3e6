// Package probe is what `toolgate doctor` and the gate tell each other.
package probe

import (
	"net/url"
	"strconv"
	"time"

	"toolgate.example/toolgate/internal/headers"
)

// The headers of a probe. None of them bears on a verdict.
const (
	// Header marks an OPTIONS request as a probe. In the response it holds a Report.
	Header = headers.Prefix + "doctor"
	// Cookie repeats the Report, since Traefik relays nothing else of an allow.
	Cookie = "toolgate-doctor"
	// StatusHeader is set by ext_proc, to a Status.
	StatusHeader = headers.Prefix + "doctor-response"
	// AloneHeader is set by an ext_proc that has judged the request itself.
	AloneHeader = headers.Prefix + "doctor-ext-proc"
)

// A Status says how well ext_proc can see a response.
type Status string

// The statuses.
const (
	Seen      Status = "seen"
	NoBody    Status = "no-body"    // the proxy would not show its body
	NoTicket  Status = "no-ticket"  // nothing came from ext_authz
	BadTicket Status = "bad-ticket" // it is from another version, or names a pack that is not here
)

// A Report is what a check saw of a probe.
type Report struct {
	Pack           string // empty if none covers the request
	Bytes          int    // of the body
	Shadow         bool
	Unread         bool // the pack is disabled, or the route is api: none
	TooLong        bool // for --max-body
	Shed           bool // for want of memory under --max-in-flight
	WantsResponse  bool // the pack cannot work without responses
	ReadsProposals bool // the pack judges a model's calls wherever it is shown them
	ForwardAuth    bool
	Edits          bool // the way in can edit a request, as the built-in proxy and ext_proc alone can
	IsCallRoute    bool

	// CallWait and ProposalWait are the longest that the pack holds each for a person.
	CallWait, ProposalWait time.Duration
	Timeout                time.Duration // of the check, if the proxy says it
}

// durations are by their names in the encoding.
func (r *Report) durations() map[string]*time.Duration {
	return map[string]*time.Duration{"call-wait": &r.CallWait, "proposal-wait": &r.ProposalWait, "timeout": &r.Timeout}
}

// flags are the booleans, by their names in the encoding.
func (r *Report) flags() map[string]*bool {
	return map[string]*bool{
		"shadow":          &r.Shadow,
		"unread":          &r.Unread,
		"too-long":        &r.TooLong,
		"shed":            &r.Shed,
		"wants-response":  &r.WantsResponse,
		"reads-proposals": &r.ReadsProposals,
		"forward-auth":    &r.ForwardAuth,
		"edits":           &r.Edits,
		"call-route":      &r.IsCallRoute,
	}
}

// Encode gives text that is fit for a header and for a cookie.
func (r *Report) Encode() string {
	values := url.Values{"pack": {r.Pack}, "bytes": {strconv.Itoa(r.Bytes)}}
	for name, set := range r.flags() {
		if *set {
			values.Set(name, "1")
		}
	}
	for name, duration := range r.durations() {
		if *duration > 0 {
			values.Set(name, duration.String())
		}
	}
	return values.Encode()
}

// DecodeReport returns nil if the text is no report.
func DecodeReport(text string) *Report {
	values, _ := url.ParseQuery(text) // what it cannot read is left out
	size, err := strconv.Atoi(values.Get("bytes"))
	if err != nil {
		return nil
	}
	r := &Report{Pack: values.Get("pack"), Bytes: size}
	for name, set := range r.flags() {
		*set = values.Has(name)
	}
	for name, duration := range r.durations() {
		*duration = durationOf(values, name)
	}
	return r
}
