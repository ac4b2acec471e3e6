package learn

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxPages = 1000

// Ask learns every page of a live MCP server's tools, over Streamable HTTP.
func (l *Learner) Ask(ctx context.Context, address string, header http.Header) error {
	target, err := url.Parse(address)
	if err != nil || target.Host == "" || (target.Scheme != "http" && target.Scheme != "https") {
		return errors.New("--mcp takes a whole URL, such as http://127.0.0.1:8080/mcp")
	}
	wire := &tap{target: target, header: header}
	before := l.seen
	switch err := l.askPages(ctx, wire); {
	case err == nil && l.seen == before:
		l.warnf("%s lists no tool", target.Host)
	case err != nil:
		return fmt.Errorf("cannot list the tools of %s: %.300s%s", target.Host, oneLine(err.Error()), wire.cure())
	}
	return nil
}

func (l *Learner) askPages(ctx context.Context, wire *tap) error {
	session, err := mcp.NewClient(&mcp.Implementation{Name: "toolgate", Version: "1"}, nil).Connect(ctx, &mcp.StreamableClientTransport{
		// The client's errors quote this, so it is told of no path or query.
		Endpoint: wire.target.Scheme + "://" + wire.target.Host,
		// A redirect could carry the headers to another host.
		HTTPClient:           &http.Client{Transport: wire, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }},
		DisableStandaloneSSE: true,
	}, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	for cursor, asked := "", map[string]bool{}; ; {
		if asked[cursor] || len(asked) == maxPages {
			return fmt.Errorf("its pages go round in a circle, or number over %d", maxPages)
		}
		asked[cursor] = true
		answer, err := session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			return err
		}
		page, err := wire.takeListing()
		if err != nil {
			return err
		}
		if fault := l.listing(page, true); fault != nil {
			return fault
		}
		cursor = answer.NextCursor
		if cursor == "" {
			return nil
		}
	}
}
