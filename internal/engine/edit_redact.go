package engine

import (
	"context"
	"errors"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	signedBody    = "a signature or digest covers the body, so it cannot be edited; take the value out, or authenticate with a bearer token"
	unreadableNow = "the request could not be read with a placeholder there; take the value out"
)

// A rewriter reads the body that is to take a request's place.
type rewriter func(body []byte) (tool.Message, error)

// prepareRedaction says how the request can be searched and edited.
func (c *check) prepareRedaction(source protocol.Source) {
	in := &c.input
	in.NotForModel = !protocol.AsksModel(c.read, &source)
	in.CanEdit = c.canEdit()
	switch {
	case len(source.Body) > 0 && !in.Body.Present():
		options := httpbody.JSONOptions{Limit: source.Limit, Workspace: source.Workspace}
		in.Form = func(visit func(name, text string) bool) error {
			return httpbody.VisitForm(source.Header, source.Body, options, visit)
		}
	case in.CanEdit:
		c.rewriter = c.bodyRewriter(source)
	case c.transport.Edits:
		in.NoEdit = signedBody
	}
}

func (c *check) bodyRewriter(source protocol.Source) rewriter {
	return func(body []byte) (tool.Message, error) {
		if !c.workspace.Grow(len(body)) {
			return tool.Message{}, tool.ErrOverloaded
		}
		source.Body = body
		source.Header = withoutEncoding(source.Header)
		reread, err := c.readAgain(&source)
		if err == nil && c.editor != nil { // or a later edit would bring the values back
			c.editor = c.bodyEditor(source, reread)
		}
		return reread.Message, err
	}
}

// redactRequest puts placeholders in a request, and returns the edits. It is the
// last edit, so the body is searched once, and without the tools that were removed.
func redactRequest(ctx context.Context, s *subject, j *judgement, chain *rules.Chain) []decision.Edit {
	if s.rewriter == nil || !chain.Redacts() || !j.passes() {
		return nil
	}
	redacted, isDone := chain.Redact(ctx, &s.input)
	s.input.Searched = isDone
	if redacted == nil {
		return nil
	}
	isShadow := s.shadow || redacted.Shadow
	for i := range redacted.Edits {
		redacted.Edits[i].Shadow = isShadow
	}
	// A pack in shadow judges what it would send, so that it shows no block which enforcing would not bring.
	if isShadow && !s.shadow {
		return redacted.Edits
	}
	message, err := s.rewriter(redacted.Body)
	if errors.Is(err, tool.ErrOverloaded) {
		j.refuse(err)
		return nil
	}
	if err != nil {
		s.input.Searched = false
		s.input.NoEdit = unreadableNow
		return nil
	}
	s.input.Message = message
	if !isShadow {
		j.body = redacted.Body
		j.withheld = append(j.withheld, redacted.Fingerprints...)
	}
	return redacted.Edits
}
