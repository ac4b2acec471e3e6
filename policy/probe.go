package policy

import (
	"net/http"
	"slices"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/reply"
)

// A probe is a request of `toolgate doctor`, and anyone can send one. So it is
// judged like any other, and only afterwards gets headers that say what was seen.

// probeMark ends a probe's ticket. Base64 has no such character.
const probeMark = "?"

func (c *check) isProbe() bool {
	return c.request.Method == http.MethodOptions && c.request.Header.Get(reply.ProbeHeader) != ""
}

func (c *check) answerProbe() {
	request := &c.request
	report := reply.Report{
		Bytes: len(request.Body), Shed: request.Delivery == BodyShed, ForwardAuth: request.Via == ViaForwardAuth,
		TooLong: request.Delivery == BodyTooLong || len(request.Body) > c.engine.options.MaxBody,
	}
	if pack := c.pack; pack != nil {
		report.Pack = dialect.Display(pack.label)
		report.Shadow = pack.shadow
		report.Unread = c.passesUnread()
		report.WantsResponse = slices.ContainsFunc(pack.Stages(), needsResponse)
	}
	c.decision.Wire.Report = report.Encode()
	c.decision.Ticket += probeMark
}

// withSight tells a probe how well its response can be seen.
func (r *Response) withSight(release Release) Release {
	if r.sight == "" {
		return release
	}
	if release.Header == nil {
		release.Header = http.Header{}
	}
	sight := r.sight
	if sight == reply.SightClear && r.head.Hidden != "" {
		sight = reply.SightNoBody
	}
	release.Header.Set(reply.SightHeader, string(sight))
	// A refusal replaces every header, and the check's report is among them.
	if report := reply.DecodeReport(r.head.Header.Get(reply.ProbeHeader)); report != nil {
		release.Header.Set(reply.ProbeHeader, report.Encode())
	}
	return release
}

// sightOf is empty unless the response is a probe's, or may be: only a ticket could tell.
func sightOf(ticketText string, probed, usable bool) reply.Sight {
	switch {
	case ticketText == "":
		return reply.SightNoTicket
	case !probed:
		return ""
	case !usable:
		return reply.SightBadTicket
	}
	return reply.SightClear
}
