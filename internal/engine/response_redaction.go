package engine

import (
	"context"
	"net/http"
	"slices"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A resultFilter redacts a tool's answer. It stands behind the judge of the
// response and takes what that releases, so the rules see what the tool really said.
type resultFilter struct {
	editor resultEditor
	media  stream.Media
	judged Reading     // what the judge asked for
	header http.Header // that the judge has added, while the headers wait

	shadow  bool // it lists its edits, and holds nothing
	reports bool // what it cannot redact passes
	whole   bool // the front end holds the headers back
	flows   bool // the rest passes unsearched
	ended   bool // nothing more leaves

	body   []byte         // as far as it is buffered
	cutter *stream.Cutter // nil if the body is buffered
}

// newFilter returns nil if the response holds nothing to redact.
func (r *Response) newFilter() *resultFilter {
	form := r.exchange.Redacts
	rule := r.resultRule()
	if form == "" || rule == nil || !r.head.HasBody || r.head.Unreached {
		return nil
	}
	media := stream.MediaOf(r.head.Header)
	if stream.IsLabelledBinary(r.head.Header) || (form == formListened && media != stream.MediaSSE) {
		return nil
	}
	shadow := rule.Shadow || r.pack.Shadow()
	return &resultFilter{editor: resultEditor{rule: rule, form: form}, media: media, shadow: shadow, reports: shadow || rule.Reports}
}

// beginFilter turns the judge's reading into one that serves the filter too.
func (r *Response) beginFilter(ctx context.Context, reading Reading, release Release) (Reading, Release) {
	f := r.filter
	f.judged = reading
	if reading != Refuse && r.head.Hidden != "" && !r.giveUp(decision.ResponseUnavailable, r.head.Hidden) {
		f.whole = true
		return Refuse, r.refuseResult(ctx)
	}
	if reading == Refuse || f.flows {
		r.endFilter()
		r.filter = nil
		return reading, release
	}
	if f.editor.form != formListened {
		r.proposals.send = nil // it would go round the filter
	}
	isStream := f.media == stream.MediaSSE || f.media == stream.MediaLines
	isPlain := !r.head.isCompressed() && r.head.Status != http.StatusPartialContent && !stream.IsWideText(r.head.Header, nil)
	if isStream && isPlain && reading != ReadWhole {
		f.cutter = stream.NewCutter(f.media)
	}
	f.whole = reading == ReadWhole || (f.cutter == nil && !f.shadow)
	if !f.whole {
		return ReadStream, release
	}
	f.header = release.Header
	return ReadWhole, release
}

// feedFilter is [Response.Feed] for a response that has a filter.
func (r *Response) feedFilter(ctx context.Context, chunk []byte, last bool) (release Release) {
	f := r.filter
	if f.ended {
		return Release{}
	}
	defer func() {
		if recover() != nil {
			release = r.stopFilter(ctx, panicError(r.decision.ID))
		}
	}()
	release = Release{Body: chunk}
	if f.judged != Pass {
		release = r.feedJudge(ctx, chunk, last)
	}
	isDenial := release.Status != 0 && release.Status != r.head.Status
	if isDenial || (release.Status != 0 && !last) {
		r.endFilter()
		return release
	}
	last = last || (!f.whole && r.judgeHolds() && r.over)
	filtered, passes := r.filterRelease(ctx, release, last)
	if !passes {
		return r.refuseResult(ctx)
	}
	if last {
		r.endFilter()
	}
	if f.shadow {
		return release
	}
	return filtered
}

func (r *Response) filterRelease(ctx context.Context, release Release, last bool) (filtered Release, passes bool) {
	f := r.filter
	switch {
	case f.flows && !f.whole:
		return Release{Body: append(f.takeHeld(), release.Body...)}, true
	case f.cutter != nil:
		return r.filterFrames(ctx, release.Body, last)
	default:
		return r.filterWhole(ctx, release, last)
	}
}

// filterFrames redacts the frames that a chunk completes.
func (r *Response) filterFrames(ctx context.Context, chunk []byte, last bool) (filtered Release, passes bool) {
	f := r.filter
	limit := r.engine.options.MaxBody
	var out []byte
	for _, frame := range f.cutter.Cut(chunk, last) {
		if len(frame) > limit && !r.giveUpOnSize() {
			return Release{}, false
		}
		if !f.flows {
			frame = f.editor.frame(ctx, f.media, frame)
			r.noteEffect()
		}
		out = append(out, frame...)
	}
	if len(f.cutter.Partial()) > limit && !r.giveUpOnSize() {
		return Release{}, false
	}
	return Release{Body: out}, r.searchHasEnded()
}

// searchHasEnded refuses the response if a search was cut short. Past the limit of values, where_no_edit decides.
func (r *Response) searchHasEnded() bool {
	editor := &r.filter.editor
	if editor.err != nil {
		r.objectToResult(tool.Unreadable("its check was cancelled, or timed out"))
		return false
	}
	return !editor.isOverLimit || r.giveUp(decision.UnreadableResponse, tooManyValues)
}

// takeHeld returns the bytes that have not been searched.
func (f *resultFilter) takeHeld() []byte {
	held := f.body
	if f.cutter != nil {
		held = f.cutter.Partial()
	}
	f.body = nil
	f.cutter = nil
	return held
}

// size is the memory that the filter holds. It accepts nil.
func (f *resultFilter) size() int {
	switch {
	case f == nil:
		return 0
	case f.cutter != nil:
		return len(f.cutter.Partial())
	default:
		return len(f.body)
	}
}

// judgeHolds reports whether the judge decides which bytes reach the filter.
func (r *Response) judgeHolds() bool { return r.filter.judged != Pass && !r.shadow }

// filterIsIdle reports whether the response is a stream that only listens, and that only the filter reads.
func (r *Response) filterIsIdle() bool {
	f := r.filter
	if f == nil || f.judged != Pass || f.whole || f.editor.form == formBody {
		return false
	}
	awaitsAnswer := slices.ContainsFunc(r.exchange.Requests, func(request protocol.RPCRequest) bool { return !request.Subscribes() })
	return !awaitsAnswer && f.media == stream.MediaSSE && f.size() == 0
}

// endFilter closes the filter, once. The decision has waited for its edits. It accepts a response with no filter.
func (r *Response) endFilter() {
	f := r.filter
	if f == nil || f.ended {
		return
	}
	f.ended = true
	f.takeHeld()
	f.editor.redactor = nil
	if r.over {
		r.audit()
	}
}
