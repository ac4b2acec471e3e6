// Package probe is what `toolgate doctor` and the gate tell each other.
package probe

import (
	"net/url"
	"strconv"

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
	return r
}
