package engine

import (
	"context"
	"errors"
	"strings"

	"toolgate.example/toolgate/internal/redact"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/stream"
	"toolgate.example/toolgate/policy/decision"
)

// maxStreamValues bounds the values that a route's stream remembers. Past it the numbers start again.
const maxStreamValues = 10_000

// tooManyValues is why a result over [redact.MaxValues] is not redacted, and the cure.
var tooManyValues = redact.ErrTooMany.Error() + "; ask the tool for less at once"

// A resultEditor redacts the texts of one response.
type resultEditor struct {
	rule     *rules.ResultRedaction
	form     ResultForm
	redactor *redact.Redactor
	splitKey redact.SplitKey

	paths []string // of the first edits
	// message is the last one of MCP's that was edited, until the call's effect is taken from it.
	message string
	err     error // a search was cut short
	// isOverLimit says that a text had too many values, and was returned as it came.
	isOverLimit bool
}

// frame redacts a frame of a stream, or a body that is no stream.
func (e *resultEditor) frame(ctx context.Context, media stream.Media, frame string) string {
	if media != stream.MediaSSE {
		return e.text(ctx, frame)
	}
	return stream.EditSSE(frame, func(name, text string) string {
		if name == "endpoint" && e.form != formBody && !strings.Contains(text, "{") { // it names the session
			return text
		}
		return e.text(ctx, text)
	})
}

// body redacts all of a body.
func (e *resultEditor) body(ctx context.Context, media stream.Media, body []byte) string {
	if media != stream.MediaSSE && media != stream.MediaLines {
		return e.text(ctx, string(body))
	}
	var out strings.Builder
	for _, frame := range stream.NewCutter(media).Cut(body, true) {
		out.WriteString(e.frame(ctx, media, frame))
	}
	return out.String()
}

// text numbers the values of each of MCP's messages anew, and those of a route's answer throughout.
func (e *resultEditor) text(ctx context.Context, text string) string {
	if text == "" || (e.form == formListened && !strings.Contains(text, `"jsonrpc"`)) {
		return text
	}
	if e.redactor == nil || e.form != formBody || e.redactor.Values() > maxStreamValues {
		e.redactor = e.rule.NewRedactor()
	}
	search := e.redactor.Message
	if e.form == formBody {
		search = e.redactor.Body
	}
	result, err := search(ctx, e.withoutKeyLines(text))
	if errors.Is(err, redact.ErrTooMany) {
		e.isOverLimit = true
		return text
	}
	if err != nil {
		e.err = err
		return ""
	}
	for _, path := range result.Paths {
		e.notePath(path)
	}
	if e.form != formBody && result.Text != text {
		e.message = result.Text
	}
	return result.Text
}

// withoutKeyLines redacts the lines of a private key that an earlier frame of a route's stream began.
func (e *resultEditor) withoutKeyLines(text string) string {
	if e.form != formBody || !e.rule.FindsSecrets {
		return text
	}
	redacted := e.splitKey.Next(e.redactor, text)
	if redacted != text {
		e.notePath("")
	}
	return redacted
}

func (e *resultEditor) notePath(path string) {
	if len(e.paths) < redact.MaxPaths {
		e.paths = appendNew(e.paths, path)
	}
}

func (e *resultEditor) edits(shadow bool) []decision.Edit {
	var edits []decision.Edit
	for _, path := range e.paths {
		edit := e.rule.Edit(path)
		edit.Shadow = shadow
		edits = append(edits, edit)
	}
	return edits
}
