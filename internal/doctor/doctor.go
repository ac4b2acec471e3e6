package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"

	"toolgate.example/toolgate/internal/probe"
)

// Examine sends the target three probes: a small body, a large one, and none.
// If the pack waits for people, it then sends one to be held.
// An error means that it could not finish, and the findings so far still hold.
func Examine(ctx context.Context, target *Target) ([]Finding, error) {
	small, err := target.probe(ctx, smallBody)
	if err != nil {
		return nil, fmt.Errorf("no answer from the proxy: %w", err)
	}
	if small.report == nil {
		return explainMissingReport(small)
	}
	found := wayOf(small)
	pack := judgePack(small.report, found)
	findings := []Finding{describeWay(small), pack}
	if pack.Fault {
		return findings, nil
	}

	body, err := judgeBody(small, found)
	if err != nil {
		return findings, err
	}
	findings = append(findings, body)
	if !body.Fault {
		body, err = examineLarge(ctx, target, found)
		if err != nil {
			return findings, err
		}
		findings = append(findings, body)
	}

	// A probe with no body is let through, so the response is the upstream's own.
	empty, err := target.probe(ctx, 0)
	if err != nil {
		return findings, fmt.Errorf("no answer from the upstream: %w", err)
	}
	findings = append(findings, judgeResponse(small.report, empty, found))
	return append(findings, examineWaits(ctx, target, small.report, empty, found)...), nil
}

// explainMissingReport is for a first answer that has no report from toolgate.
func explainMissingReport(a answer) ([]Finding, error) {
	switch {
	case a.probeStatus == probe.NoTicket && a.hasVerdict:
		// ext_proc's refusal has replaced the report, if there was one.
		return []Finding{fault("ext_proc gets no ticket: either toolgate is not asked, or its metadata is not forwarded", noCheck, noTicket)}, nil
	case a.hasVerdict:
		return nil, errors.New("toolgate is asked, but sent no report; upgrade the server, or let the proxy pass x-toolgate-doctor both ways")
	case a.status == http.StatusRequestEntityTooLarge:
		return []Finding{fault(fmt.Sprintf("a body of %d bytes is refused with HTTP 413 before toolgate sees it", a.sent), anySmallBuffer)}, nil
	}
	text := fmt.Sprintf("toolgate is not asked: the answer, HTTP %d, shows no sign of it", a.status)
	switch {
	case a.status/100 == 3:
		return nil, fmt.Errorf("the answer is a redirect (HTTP %d) with no sign of toolgate; give the URL that it leads to", a.status)
	case a.status == http.StatusInternalServerError:
		return []Finding{fault(text, noCheck, unreachable, swallowedReport)}, nil
	case a.status >= 500 || a.status == http.StatusForbidden:
		return []Finding{fault(text, noCheck, unreachable)}, nil
	case a.status == http.StatusUnauthorized || a.status == http.StatusNotFound:
		return []Finding{fault(text, noCheck, turnedAway)}, nil
	}
	return []Finding{fault(text, noCheck)}, nil
}

// judgePack says whether a pack inspects the URL.
func judgePack(report *probe.Report, found way) Finding {
	switch {
	case report.Pack == "":
		return fault("toolgate is asked, but no single pack covers this host and path", noPack, anyHost[found])
	case report.Unread:
		return fault(fmt.Sprintf("toolgate is asked, but pack %q lets this path through unread", report.Pack), unread)
	case report.Shadow:
		return healthy("toolgate is asked, and applies pack %q in shadow, so it blocks nothing", report.Pack)
	}
	return healthy("toolgate is asked, and applies pack %q", report.Pack)
}

func examineLarge(ctx context.Context, target *Target, found way) (Finding, error) {
	large, err := target.probe(ctx, largeBody)
	switch {
	case os.IsTimeout(err) || ctx.Err() != nil:
		return Finding{}, fmt.Errorf("no answer to a large body: %w", err)
	case err != nil:
		return fault(fmt.Sprintf("the connection breaks on a body of %d bytes", largeBody), smallBuffer[found]), nil //nolint:nilerr // a proxy may hang up on it
	}
	return judgeBody(large, found)
}

// judgeBody says whether toolgate saw all of the body that was sent.
func judgeBody(a answer, found way) (Finding, error) {
	report := a.report
	switch {
	case report == nil && a.hasVerdict && a.probeStatus == probe.NoTicket:
		return fault("ext_proc gets no ticket from ext_authz", noTicket), nil
	case report == nil:
		return fault(fmt.Sprintf("a body of %d bytes gets HTTP %d, with no sign of toolgate", a.sent, a.status), smallBuffer[found]), nil
	case report.Shed:
		return Finding{}, errors.New("toolgate has no room for a large body now; try again, or raise its --max-in-flight")
	case report.TooLong:
		return fault(fmt.Sprintf("a body of %d bytes is past toolgate's own limit", a.sent), lowMaxBody), nil
	case report.Bytes == 0:
		return fault("toolgate gets no request body", noBody[found]), nil
	case report.Bytes < a.sent:
		return fault(fmt.Sprintf("toolgate gets partial bodies: %d bytes of %d", report.Bytes, a.sent), partialBody), nil
	}
	return healthy("toolgate sees a whole body of %d bytes", a.sent), nil
}

// judgeResponse says whether toolgate sees responses, and whether the pack needs it to.
func judgeResponse(report *probe.Report, a answer, found way) Finding {
	isProxyError := a.report == nil && a.probeStatus == "" && a.status >= 500
	switch {
	case found == viaProxy: // it has no setting that hides them
		return healthy("toolgate sees responses")
	case a.probeStatus == probe.NoTicket: // whatever the pack needs
		return fault("ext_proc gets no ticket from ext_authz, so it refuses every successful response", noTicket)
	case a.probeStatus == probe.BadTicket:
		return fault("ext_proc cannot use the ticket from ext_authz", badTicket)
	case isProxyError && !report.ForwardAuth:
		return fault(fmt.Sprintf("a response turns into HTTP %d, with no sign of toolgate", a.status), unreachable)
	case !report.WantsResponse:
		return judgeOptionalResponse(report, a, found)
	case report.ForwardAuth:
		return fault("the pack judges responses, and forward-auth shows toolgate none", forwardAuth)
	case a.probeStatus == probe.NoBody:
		return fault("ext_proc is shown no response bodies", noResponseBody)
	case a.probeStatus == probe.Seen:
		return healthy("toolgate sees responses, as the pack needs")
	}
	if found == viaExtProc {
		return fault("the pack judges responses, and ext_proc is shown none", noResponseHeaders)
	}
	const text = "the pack judges responses, and none reaches toolgate: there is no ext_proc"
	if a.isBlocked || a.status >= 500 {
		return fault(text, noProcessor, localReply)
	}
	return fault(text, noProcessor)
}

// judgeOptionalResponse is for a pack that works without responses, so it finds no fault.
func judgeOptionalResponse(report *probe.Report, a answer, found way) Finding {
	switch {
	case !report.ReadsProposals && found == viaExtProc:
		return healthy("the pack judges no responses")
	case !report.ReadsProposals:
		return healthy("the pack judges no responses, so it needs no ext_proc")
	case report.ForwardAuth:
		return healthy("requests are judged; behind Envoy's ext_proc a model's calls would be too")
	case a.probeStatus == probe.NoBody:
		return healthy("requests are judged; if ext_proc were shown response bodies, a model's calls would be too")
	case a.probeStatus == probe.Seen:
		return healthy("toolgate sees responses, and judges a model's calls by name")
	case found == viaExtProc:
		return healthy("requests are judged; if ext_proc were shown responses, a model's calls would be too")
	}
	return healthy("requests are judged; with ext_proc a model's calls would be too")
}
