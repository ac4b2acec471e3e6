package engine

import (
	"context"
	"errors"
	"net/http"
	"time"

	"toolgate.example/toolgate/internal/deadline"
	"toolgate.example/toolgate/internal/headers"
	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/probe"
	"toolgate.example/toolgate/internal/tool"
)

// isProbe finds a request of `toolgate doctor`. Anyone can send one, so it is
// judged like any other, and only afterwards gets headers that say what was seen.
func isProbe(request *Request) bool {
	return request.Method == http.MethodOptions && request.Header.Get(probe.Header) != ""
}

// answerProbe tells a probe what the check saw of it.
func (e *Engine) answerProbe(ctx context.Context, c *check, a *Answer) {
	request := c.request
	report := probe.Report{
		Bytes:       len(request.Body),
		Shed:        request.Delivery == httpbody.Shed,
		TooLong:     request.Delivery == httpbody.OverSize || len(request.Body) > e.options.MaxBody,
		ForwardAuth: request.Transport.HidesResponses,
		Edits:       request.Transport.Edits,
		Unread:      c.unread,
	}
	if c.pack != nil {
		report.Pack = tool.Display(c.pack.Label())
		report.Shadow = c.pack.Shadow()
		report.WantsResponse = c.pack.NeedsResponses()
		report.ReadsProposals = c.pack.ReadsProposals()
		tryWaits(ctx, c, a, &report)
	}
	encoded := report.Encode()
	a.Exchange.Probe = true
	if a.Reply != nil {
		a.Reply.Header.Set(probe.Header, encoded)
		return
	}
	if request.Transport.StatusOnly {
		a.probeHeaders = append(a.probeHeaders, headers.Header{Name: "set-cookie", Value: probe.Cookie + "=" + encoded + "; Max-Age=0"})
	}
	a.probeHeaders = append(a.probeHeaders, headers.Header{Name: probe.Header, Value: encoded})
}

// tryWaits reports the pack's waits, and holds an allowed probe that asks for it.
func tryWaits(ctx context.Context, c *check, a *Answer, report *probe.Report) {
	waits := c.pack.Chain().Waits()
	if waits.Call == 0 || c.unread {
		return
	}
	report.CallWait = waits.Call
	report.ProposalWait = waits.Proposal
	report.IsCallRoute = c.route.IsCall()
	if end, isLimited := ctx.Deadline(); isLimited {
		report.Timeout = time.Until(end).Round(time.Millisecond)
	}
	if a.Allowed() {
		hold := probe.DecodeHold(c.request.Header.Get(probe.Header))
		a.Exchange.ProbeHold = min(hold.Response, waits.Proposal)
		holdProbe(ctx, min(hold.Check, waits.Call))
	}
}

func holdProbe(ctx context.Context, length time.Duration) {
	if length <= 0 {
		return
	}
	ctx, cancel := deadline.Before(ctx)
	defer cancel()
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

// probeStatus says how well the response to a probe can be seen. It is empty
// for any other response, unless there is no ticket to tell them apart.
func (r *Response) probeStatus() probe.Status {
	switch {
	case errors.Is(r.exchangeErr, errNoTicket):
		return probe.NoTicket
	case !r.exchange.Probe:
		return ""
	case r.exchangeErr != nil:
		return probe.BadTicket
	case r.head.Hidden != "":
		return probe.NoBody
	}
	return probe.Seen
}

// withProbeStatus adds the probe's headers to a release, if it is a probe's.
func (r *Response) withProbeStatus(release Release) Release {
	status := r.probeStatus()
	if status == "" {
		return release
	}
	if release.Header == nil {
		release.Header = http.Header{}
	}
	release.Header.Set(probe.StatusHeader, string(status))
	// A refusal replaces every header, and the check's report is among them.
	if report := probe.DecodeReport(r.head.Header.Get(probe.Header)); report != nil {
		release.Header.Set(probe.Header, report.Encode())
	}
	return release
}
