package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"

	"toolgate.example/toolgate/policy"
)

// judgeResponse returns the decision on the response or, if the pack does not
// read it, that on the request.
func (c *checkCommand) judgeResponse(engine *policy.Engine, asked policy.Decision) (policy.Decision, error) {
	if c.Response == "-" && c.Body == "-" {
		return asked, errors.New("the request and the response cannot both come from standard input; put one in a file")
	}
	source, err := openInput(c.Response)
	if err != nil {
		return asked, err
	}
	defer source.Close()
	body, err := io.ReadAll(source)
	if err != nil {
		return asked, err
	}
	ctx, response := context.Background(), engine.Resume(asked.Ticket)
	reading, release := response.Headers(ctx, policy.Head{
		Status: c.ResponseStatus, Header: http.Header{"Content-Type": {c.ResponseType}}, HasBody: len(body) > 0,
	})
	switch reading {
	case policy.Pass:
		release.Body = body
	case policy.ReadWhole, policy.ReadStream:
		release = response.Feed(ctx, body, true)
	default:
	}
	if c.Released != "" {
		err = os.WriteFile(c.Released, release.Body, 0o600)
	}
	if asked.Wire.ReadsResponse {
		return response.Decision(), err
	}
	fmt.Fprintln(os.Stderr, "toolgate: no policy of the pack reads this response, so the verdict is the request's")
	return asked, err
}
