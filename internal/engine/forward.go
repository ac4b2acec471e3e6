package engine

import (
	"context"
	"crypto/rand"
	"net/http"

	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/policy/decision"
)

// This file is for front ends that forward requests themselves, such as the proxy.

// SkipsBody reports whether a request passes unread, so that its body need not
// be buffered. The front end must still call Check, with the body marked as withheld:
// if a reload has meanwhile made the route inspected, that check refuses it.
func (e *Engine) SkipsBody(request *Request) bool {
	if !e.inForce().MaySkip() {
		return false
	}
	s := subject{target: pack.NewTarget(request.Host, request.Path)}
	e.route(&s, request)
	return s.unread
}

// Reject answers a request that the front end will not forward, whatever the
// packs say. No rule runs, and the refusal is audited like any other.
func (e *Engine) Reject(ctx context.Context, request *Request, cause error) *decision.Reply {
	reader := protocol.NewReader()
	defer reader.Release()
	c := &check{request: request}
	c.id = rand.Text()
	c.target = pack.NewTarget(request.Host, request.Path)
	c.input.Stage = decision.StageOffer
	c.input.Now = e.options.Now()
	source := e.source(c)
	c.read = reader.Skip(&source)
	c.readErr = cause

	var judged judgement
	judged.refuse(cause)
	answer := Answer{Decision: c.decision(&judged)}
	denial := c.denial(&answer.Decision, &judged)
	denial.Client.StatusOnly = true
	answer.Reply = protocol.Deny(denial)
	e.auditRequest(ctx, c, &answer, &judged)
	return answer.Reply
}

// OwnMetadata answers a request for a pack's OAuth metadata, on a path that no
// upstream takes. It returns nil for any other request.
func (e *Engine) OwnMetadata(request *Request) *decision.Reply {
	c := &check{request: request}
	c.target = pack.NewTarget(request.Host, request.Path)
	e.route(&c.subject, request)
	if c.pack == nil || c.unread {
		return nil
	}
	notFound := Response{exchange: Exchange{Metadata: c.resourceMetadata()}, head: Head{Status: http.StatusNotFound}}
	release, isKnown := notFound.ownMetadata()
	if !isKnown {
		return nil
	}
	return &decision.Reply{Status: release.Status, Header: release.Header, Body: string(release.Body)}
}

// Ended reports whether nothing more of the body will be released, so that the upstream may be cut off.
func (r *Response) Ended() bool {
	if r.filter != nil {
		return r.filter.ended
	}
	return r.over && !r.shadow
}
