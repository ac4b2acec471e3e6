package engine

import (
	"context"

	"toolgate.example/toolgate/internal/stream"
)

// Feed takes the next bytes of the body, and returns what may leave now. After
// a block, the rest is swallowed.
func (r *Response) Feed(ctx context.Context, chunk []byte, last bool) Release {
	if r.filter != nil {
		return r.feedFilter(ctx, chunk, last)
	}
	return r.feedJudge(ctx, chunk, last)
}

func (r *Response) feedJudge(ctx context.Context, chunk []byte, last bool) Release {
	release := r.withReleased(r.feed(ctx, chunk, last))
	switch {
	case r.shadow:
		return Release{Body: chunk}
	case r.whole: // the headers have waited
		return r.withProbeStatus(release)
	default:
		return release
	}
}

// FeedSpooled is [Response.Feed] after [ReadStream], for a front end that can
// send a call piece by piece. It leaves what was held compressed.
func (r *Response) FeedSpooled(ctx context.Context, chunk []byte, last bool) stream.Spool {
	if r.filter != nil {
		return stream.SpoolOf(r.feedFilter(ctx, chunk, last).Body)
	}
	r.feed(ctx, chunk, last)
	released := r.takeReleased()
	if r.shadow {
		return stream.SpoolOf(chunk)
	}
	return released
}

// feed returns the release of a body that is judged whole. That of a stream stays in its gate.
func (r *Response) feed(ctx context.Context, chunk []byte, last bool) (release Release) {
	defer r.dropBuffers()
	defer func() {
		if recover() != nil {
			release = r.stop(ctx, panicError(r.decision.ID))
		}
	}()
	if !r.over && r.hasHead {
		if err := r.renewMark(ctx, chunk); err != nil {
			return r.stop(ctx, err)
		}
	}
	if r.shadow { // its bytes leave as they come in any case
		r.overflowJudge(len(chunk))
	}
	deadline, holding := r.Deadline()
	switch {
	case r.over:
		return Release{}
	case !r.hasHead:
		return r.stop(ctx, unavailable("Feed was called before Headers"))
	case holding && r.engine.options.Now().After(deadline):
		return r.stop(ctx, r.stalled())
	case r.whole:
		return r.feedWhole(ctx, chunk, last)
	default:
		r.feedStream(ctx, chunk, last)
		return Release{}
	}
}

// dropBuffers frees what a response that is over has read. Its front end may
// keep it for minutes yet, while the rest of the body is swallowed.
func (r *Response) dropBuffers() {
	if !r.over {
		return
	}
	r.body = nil
	if r.events == nil {
		return
	}
	r.events.reader = nil
	r.events.reviser = nil
	r.events.gate.Close()
	if r.whole {
		r.events.gate.Take()
	}
}
