package engine

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"unicode/utf8"

	"toolgate.example/toolgate/internal/headers"
	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/tool"
)

// feedWhole buffers a body until its end, and then judges it.
func (r *Response) feedWhole(ctx context.Context, chunk []byte, last bool) Release {
	limit := r.engine.options.MaxBody
	if len(r.body)+len(chunk) > limit {
		return r.stop(ctx, overLimit(limit))
	}
	r.body = append(r.body, chunk...)
	if !last {
		r.hold.advance(r.engine.options.Now())
		return Release{}
	}
	if err := r.abandoned(ctx); err != nil {
		return r.stop(ctx, err)
	}
	workspace := r.workspace(ctx)
	defer workspace.Release()
	plain, err := httpbody.Decompress(r.head.Header["Content-Encoding"], r.body, limit, &workspace)
	switch {
	case errors.Is(err, tool.ErrOverloaded):
		return r.stop(ctx, err)
	case err != nil:
		return r.stop(ctx, tool.Unreadable(err.Error()))
	case r.events != nil:
		return r.finishEvents(ctx, plain)
	}
	text := string(plain)
	if err := workspace.GrowForTree(text); err != nil {
		return r.stop(ctx, err)
	}
	result := tool.ParseResult(text)
	result.Texts = []string{text}
	result.HasMedia = !utf8.ValidString(text)
	if err := r.abandoned(ctx); err != nil {
		return r.stop(ctx, err)
	}
	return r.finishResult(ctx, result, plain)
}

// finishEvents judges a whole body as a stream that has come at once.
func (r *Response) finishEvents(ctx context.Context, body []byte) Release {
	r.readEvents(ctx, body, true)
	r.finish(ctx)
	events := r.events
	switch {
	case !events.stopped && !events.rewritten:
		return Release{Body: r.body, Header: r.effectHeader()}
	case !events.stopped || events.gate.Framing().IsEvents():
		released := events.gate.Take()
		return r.replacement(released.Bytes())
	}
	d := r.ending()
	if !r.explains(&d) {
		return r.denialRelease()
	}
	explained, ok := events.reader.Explain(body, r.denial(d))
	if !ok {
		return r.denialRelease()
	}
	return r.replacement([]byte(explained))
}

// finishResult judges an answer that is one body: a direct call's, or any call's error.
func (r *Response) finishResult(ctx context.Context, result tool.Result, body []byte) Release {
	if !r.head.succeeded() {
		result.Status = tool.Failed
	}
	stored := &tool.StoredResult{Status: r.head.Status, ContentType: r.head.Header.Get("Content-Type"), Body: body}
	passes := r.judgeResult(ctx, resultPart(r.exchange.calledTool(), result, stored))
	r.finish(ctx)
	if !passes {
		return r.denialRelease()
	}
	return Release{Body: r.body, Header: r.effectHeader()}
}

// denialRelease replaces the whole response.
func (r *Response) denialRelease() Release {
	reply := protocol.Deny(r.denial(r.ending()))
	header := withoutBodyHeaders()
	maps.Copy(header, reply.Header)
	return Release{Body: []byte(reply.Body), Status: reply.Status, Header: header}
}

// replacement is a changed body under the upstream's own status and type.
func (r *Response) replacement(body []byte) Release {
	header := withoutBodyHeaders()
	d := r.Decision()
	if d.Allowed() {
		return Release{Body: body, Header: header}
	}
	for _, one := range headers.ForClient(&d) {
		header.Set(one.Name, one.Value)
	}
	header["Content-Type"] = r.head.Header["Content-Type"]
	return Release{Body: body, Status: r.head.Status, Header: header}
}

// withoutBodyHeaders removes the headers that described the upstream's bytes.
func withoutBodyHeaders() http.Header {
	return http.Header{"Content-Encoding": nil, "Etag": nil, "Content-Digest": nil, "Repr-Digest": nil, "Digest": nil, "Content-Md5": nil}
}

func (r *Response) effectHeader() http.Header {
	if r.decision.Effect == "" || r.shadow {
		return nil
	}
	return http.Header{"X-Toolgate-Effect": {string(r.decision.Effect)}}
}
