package doctor

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/probe"
)

// modelEndings end the paths at which a model is asked, in lower case.
var modelEndings = []string{
	"/chat", "/completions", "/messages", "/responses", "/interactions",
	"generatecontent", "rawpredict", "/converse", "/converse-stream", "/invoke", "/invoke-with-response-stream",
}

// asksModel reports whether the target is a model's, where no call waits but a proposed one.
func (t *Target) asksModel() bool {
	parsed, err := url.Parse(t.URL)
	if err != nil {
		return false
	}
	path := strings.ToLower(strings.TrimSuffix(parsed.Path, "/"))
	return slices.ContainsFunc(modelEndings, func(ending string) bool { return strings.HasSuffix(path, ending) })
}

// A waitTrial is a wait of the pack's, and the place where it is tried.
type waitTrial struct {
	subject string
	wait    time.Duration
	hold    probe.Hold
	cures   []cure
}

// examineWaits says whether the proxy lets toolgate hold a message for as long
// as the pack waits for a person. unheld is the answer to a probe with no hold.
func examineWaits(ctx context.Context, target *Target, report *probe.Report, unheld answer, found way) (findings []Finding) {
	if found == viaProxy { // it has no timeout that runs meanwhile
		return nil
	}
	if report.CallWait > 0 && (report.IsCallRoute || !target.asksModel()) {
		trial := waitTrial{subject: "a call", wait: report.CallWait, cures: shortCheck[found]}
		trial.hold.Check = min(trial.wait, target.MaxHold)
		if report.Timeout > 0 && report.Timeout < trial.wait {
			return []Finding{trial.cutAfter(report.Timeout)}
		}
		findings = append(findings, trial.run(ctx, target, unheld))
	}
	if report.ProposalWait > 0 && unheld.probeStatus == probe.Seen {
		trial := waitTrial{subject: "a model's call", wait: report.ProposalWait, cures: shortResponse}
		trial.hold.Response = min(trial.wait, target.MaxHold)
		findings = append(findings, trial.run(ctx, target, unheld))
	}
	return findings
}

func (w *waitTrial) run(ctx context.Context, target *Target, unheld answer) Finding {
	if unheld.isBlocked {
		return healthy("the pack's wait of %v was not tried, since the probe is refused; pass credentials with --header", w.wait)
	}
	length := w.hold.Check + w.hold.Response
	started := time.Now()
	held, err := target.heldProbe(ctx, 0, w.hold)
	took := time.Since(started)
	isAsUnheld := err == nil && held.status == unheld.status && held.probeStatus == unheld.probeStatus
	switch {
	case !isAsUnheld || took < length:
		return w.cutAfter(took)
	case length < w.wait:
		return healthy("%s can be held for %v; to try all of the pack's wait, pass --max-hold %v", w.subject, length, w.wait)
	}
	return healthy("%s can be held for the pack's wait of %v", w.subject, w.wait)
}

func (w *waitTrial) cutAfter(limit time.Duration) Finding {
	text := fmt.Sprintf("%s may wait %v for its approval, and the proxy's timeout cuts that after %v", w.subject, w.wait, limit.Round(100*time.Millisecond))
	return fault(text, w.cures, lowerWait)
}
