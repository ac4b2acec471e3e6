package engine

import (
	"context"
	"net/http"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/internal/tool"
)

// Headers says what to do with the body. With [Pass], the Release may still
// have headers to add.
func (r *Response) Headers(ctx context.Context, head Head) (Reading, Release) {
	if r.hasHead || r.over {
		return r.refuseHead(ctx, "Headers was called twice, or after the body")
	}
	r.head = head
	r.hasHead = true
	if head.Status < http.StatusContinue {
		return r.refuseHead(ctx, "its Head has no status")
	}
	holdProbe(ctx, r.exchange.ProbeHold)
	r.filter = r.newFilter()
	reading, release := r.chooseReading(ctx)
	if r.filter != nil {
		reading, release = r.beginFilter(ctx, reading, release)
	}
	return reading, r.withProbeStatus(release)
}

func (r *Response) chooseReading(ctx context.Context) (Reading, Release) {
	if release, ok := r.ownMetadata(); ok {
		return Refuse, release // no denial: toolgate's OAuth metadata replaces the response
	}
	if err := r.renewMark(ctx, nil); err != nil {
		r.refuse(err)
		r.finish(ctx)
		return Refuse, r.denialRelease()
	}
	r.listenIfEvents()
	x := &r.exchange
	head := &r.head
	if r.exchangeErr != nil && (head.succeeded() || x.Redacts != "") && head.HasBody {
		return r.refuseHead(ctx, r.exchangeErr.Error())
	}
	if r.exchangeErr != nil || !x.readsBody() || (!r.pack.Enabled() && x.Store == "") {
		r.over = true
		return Pass, Release{}
	}
	if !head.succeeded() || !head.HasBody {
		return r.readWithoutResult(ctx)
	}
	media := stream.MediaOf(head.Header)
	isFile := media == stream.MediaBinary && x.Tool == "" && !x.Offers && len(x.Requests) == 0
	switch {
	case isFile || (head.Hidden != "" && x.Optional):
		r.finish(ctx)
		return Pass, Release{Header: r.effectHeader()}
	case head.Hidden != "":
		return r.refuseHead(ctx, head.Hidden)
	}

	isBulk := media == stream.MediaJSON && r.mayFlow() && protocol.PathReturnsBulk(x.Path)
	if x.Tool == "" {
		r.events = r.newEvents(media, isBulk)
	}
	r.whole = x.Tool != "" || head.isCompressed() || (!isBulk && !r.expectsOverflow() && x.isOneAnswer(media))
	if r.whole && !r.shadow {
		return ReadWhole, Release{}
	}
	return ReadStream, Release{}
}

// readWithoutResult is for an error, and for a response that has no body.
func (r *Response) readWithoutResult(ctx context.Context) (Reading, Release) {
	x := &r.exchange
	head := &r.head
	failed := !head.succeeded()
	if failed && x.ErrorBodies && head.HasBody && !head.Unreached && head.Hidden == "" {
		r.whole = true
		return ReadWhole, Release{}
	}
	if x.Tool != "" || (failed && x.Store != "") {
		release := r.finishResult(ctx, tool.Result{}, nil)
		if release.Status != 0 {
			return Refuse, release
		}
	}
	r.finish(ctx)
	return Pass, Release{Header: r.effectHeader()}
}

// isOneAnswer reports whether a body can wait for its end, so that a denial gets its status.
func (x *Exchange) isOneAnswer(media stream.Media) bool {
	switch {
	case media == stream.MediaJSON: // JSON is a stream only if the path asks for one
		return !protocol.PathStreams(x.Path)
	case len(x.Requests) > 0:
		return media != stream.MediaSSE && !x.Streams
	default:
		return media == stream.MediaOther && x.Offers && !x.Streams
	}
}

func (r *Response) refuseHead(ctx context.Context, cause string) (Reading, Release) {
	r.refuse(unavailable(cause))
	r.finish(ctx)
	if r.shadow {
		return Pass, Release{}
	}
	return Refuse, r.denialRelease()
}

// listenIfEvents has a tool server's messages read, if the response turns out
// to be a stream. Any other, such as a download, is left as it was planned.
func (r *Response) listenIfEvents() {
	x := &r.exchange
	if !x.Listens || r.exchangeErr != nil {
		return
	}
	x.Listens = false
	if stream.MediaOf(r.head.Header) != stream.MediaSSE {
		return
	}
	mode := messageMode(r.pack)
	x.Messages = true
	x.Sessionless = x.Sessionless || !x.IsRPC
	x.Optional = x.Optional && !needsMessages(r.pack)
	// Denials cannot be sent on a stream that is only watched.
	mayCarryDenials := mode == rules.Ignores || (x.Sessionless && deniesCalls(r.pack) && r.head.Hidden == "")
	isForDenials := mayCarryDenials && (!x.Proposals || isHTTPSSEPath(x.Path))
	if mode == rules.Enforces || isForDenials {
		r.shadow = r.pack.Shadow()
	}
}
