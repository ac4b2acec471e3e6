package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"toolgate.example/toolgate/internal/authoring/cases"
	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/policy/decision"
)

// judgeResponse returns the decision on the response or, if the pack does not
// read it, that on the request.
func (c *checkCommand) judgeResponse(e *engine.Engine, asked *engine.Answer) (decision.Decision, error) {
	if c.Response == "-" && c.Body == "-" {
		return decision.Decision{}, errors.New("the request and the response cannot both come from standard input; put one in a file")
	}
	source, err := openInput(c.Response)
	if err != nil {
		return decision.Decision{}, err
	}
	defer source.Close()
	body, err := io.ReadAll(source)
	if err != nil {
		return decision.Decision{}, err
	}
	head := engine.Head{Status: c.ResponseStatus, Header: http.Header{"Content-Type": {c.ResponseType}}}
	judged, released := cases.Respond(context.Background(), e, asked, head, body)
	if c.Released != "" {
		err = os.WriteFile(c.Released, released, 0o600)
	}
	if !asked.Exchange.ReadsResponse() {
		fmt.Fprintln(os.Stderr, "toolgate: no policy of the pack reads this response, so the verdict is the request's")
	}
	return judged, err
}
