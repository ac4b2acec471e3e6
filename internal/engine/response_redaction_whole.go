package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// filterWhole buffers a body until its end, and then redacts it.
func (r *Response) filterWhole(ctx context.Context, release Release, last bool) (filtered Release, passes bool) {
	f := r.filter
	limit := r.engine.options.MaxBody
	f.body = append(f.body, release.Body...)
	if len(f.body) > limit && !r.giveUpOnSize() {
		return Release{}, false
	}
	if !last && len(f.body) > heldPerBody*limit && !f.shadow { // the front end cannot let it flow
		r.objectToResult(overLimit(heldPerBody * limit))
		return Release{}, false
	}
	if !last {
		return Release{}, true
	}
	release.Body = f.body
	if release.Header == nil {
		release.Header = f.header
	}
	if f.flows {
		return release, true
	}
	return r.redactWhole(ctx, release)
}

func (r *Response) redactWhole(ctx context.Context, release Release) (filtered Release, passes bool) {
	f := r.filter
	header := r.head.Header
	encoding, isReplaced := release.Header["Content-Encoding"]
	if !isReplaced {
		encoding = header["Content-Encoding"]
	}
	workspace := r.workspace(ctx)
	defer workspace.Release()
	plain, err := httpbody.Decompress(encoding, release.Body, r.engine.options.MaxBody, &workspace)
	switch {
	case errors.Is(err, tool.ErrOverloaded):
		return release, r.giveUp(decision.Overloaded, err.Error())
	case err != nil:
		return release, r.giveUp(decision.UnreadableResponse, err.Error())
	case stream.IsBinary(header, plain):
		return release, true
	case stream.IsWideText(header, plain):
		return release, r.giveUp(decision.UnreadableResponse, "its charset cannot be searched; have the tool answer in UTF-8")
	}
	redacted := f.editor.body(ctx, f.media, plain)
	if !r.searchHasEnded() {
		return Release{}, false
	}
	if redacted == string(plain) {
		return release, true
	}
	if r.head.Status == http.StatusPartialContent {
		f.editor.paths = nil
		return release, r.giveUp(decision.SensitiveData, "it is a range of bytes, whose length must stay; ask for all of it")
	}
	r.noteEffect()
	edited := withoutBodyHeaders()
	maps.Copy(edited, release.Header)
	if r.decision.Effect != "" {
		edited.Set("X-Toolgate-Effect", string(r.decision.Effect))
	}
	return Release{Body: []byte(redacted), Status: release.Status, Header: edited}, true
}

// noteEffect gives the decision on an edited result its effect, where no rule has read that result.
func (r *Response) noteEffect() {
	editor := &r.filter.editor
	message := editor.message
	editor.message = ""
	switch {
	case r.decision.Effect != "", len(editor.paths) == 0:
	case editor.form == formBody && r.head.succeeded():
		r.decision.Effect = decision.Committed
	case r.exchange.calledTool() != "" && protocol.IsSuccessfulResult(message):
		r.decision.Effect = decision.Committed
	}
}

// overflowFilter is [Response.Overflow] for a filter that holds the headers back.
func (r *Response) overflowFilter(size int) bool {
	f := r.filter
	if f.ended || f.judged == ReadWhole || len(f.body)+size <= r.engine.options.MaxBody {
		return false
	}
	if !f.reports && !r.filterHasFile() {
		return false
	}
	f.whole = !r.giveUpOnSize()
	return !f.whole
}

func (r *Response) filterHasFile() bool {
	return !r.head.isCompressed() && stream.IsBinary(r.head.Header, r.filter.body)
}

// giveUpOnSize is [Response.giveUp] for what is over the limit. A binary file has nothing to search, and passes.
func (r *Response) giveUpOnSize() bool {
	if r.filterHasFile() {
		r.filter.flows = true
	}
	return r.giveUp(decision.UnreadableResponse, fmt.Sprintf("over %d bytes of it would have to be held; raise --max-body", r.engine.options.MaxBody))
}

// giveUp notes that the rest of the result cannot be redacted, and reports whether it may pass all the same.
func (r *Response) giveUp(code decision.Code, cause string) bool {
	f := r.filter
	if f.flows {
		return true
	}
	finding := f.editor.rule.Unredacted(code, r.exchange.calledTool(), cause)
	finding.Shadow = f.reports
	if !f.reports && r.exchange.stage() == decision.StageResult {
		finding.Message = "the call may have run, so do not repeat it; " + finding.Message
	}
	r.decision.Findings = append(r.decision.Findings, finding)
	namePack(r.pack, r.decision.Findings)
	f.flows = f.reports
	return f.reports
}

// objectToResult adds a finding that is no policy's, and that where_no_edit does not soften.
func (r *Response) objectToResult(err error) {
	r.decision.Findings = append(r.decision.Findings, decision.Finding{Code: tool.CodeOf(err), Message: err.Error()})
}

// stopFilter ends the response with an error.
func (r *Response) stopFilter(ctx context.Context, err error) Release {
	if r.filter.ended {
		return Release{}
	}
	r.objectToResult(err)
	return r.refuseResult(ctx)
}

// refuseResult drops what the filter holds, and returns the denial that takes its place.
func (r *Response) refuseResult(ctx context.Context) Release {
	f := r.filter
	r.finish(ctx)
	switch {
	case r.decision.Effect != "":
	case f.editor.form == formBody && r.head.succeeded():
		r.decision.Effect = decision.Committed
	case f.editor.form == formBody, r.exchange.calledTool() != "":
		r.decision.Effect = decision.Unknown
	}
	r.endFilter()
	denial := r.denialRelease()
	if f.whole {
		return denial
	}
	return Release{Body: stream.FrameOf(f.media, string(denial.Body))}
}

// breakOff ends a response for want of time or memory.
func (r *Response) breakOff(ctx context.Context, err error) Release {
	defer r.dropBuffers()
	f := r.filter
	if f != nil && !f.shadow && (f.whole || !r.judgeHolds()) {
		return r.stopFilter(ctx, err)
	}
	release := r.withReleased(r.stop(ctx, err))
	if f != nil && r.judgeHolds() {
		r.endFilter()
	} else if f != nil { // it only watched, and the bytes go on
		r.giveUp(tool.CodeOf(err), err.Error())
		f.takeHeld()
	}
	return release
}
