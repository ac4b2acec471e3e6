package learn

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxPages = 1000

// Ask learns every page of a live MCP server's tools, over Streamable HTTP.
//
// A server may list other tools, or other definitions, by what its client can
// do. So Ask connects twice: as a client that can do nothing, and as one that
// can do everything.
func (l *Learner) Ask(ctx context.Context, target *url.URL, header http.Header) error {
	before := l.seen
	for _, isCapable := range []bool{false, true} {
		wire := &tap{target: target, header: header, declaresTasks: isCapable}
		if err := l.askPages(ctx, wire, capabilities(isCapable)); err != nil {
			return fmt.Errorf("cannot list the tools of %s: %.300s%s", target.Host, oneLine(err.Error()), wire.cure())
		}
	}
	if l.seen == before {
		l.warnf("%s lists no tool", target.Host)
	}
	return nil
}

func connect(ctx context.Context, wire *tap, declared *mcp.ClientCapabilities) (*mcp.ClientSession, error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "toolgate", Version: "1"}, &mcp.ClientOptions{Capabilities: declared})
	transport := &mcp.StreamableClientTransport{
		// The client's errors quote the endpoint, so only the tap knows the path and the query.
		Endpoint: wire.target.Scheme + "://" + wire.target.Host,
		HTTPClient: &http.Client{
			Transport: wire,
			// A redirect could carry the headers to another host.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		DisableStandaloneSSE: true,
	}
	return client.Connect(ctx, transport, nil)
}

func (l *Learner) askPages(ctx context.Context, wire *tap, declared *mcp.ClientCapabilities) error {
	session, err := connect(ctx, wire, declared)
	if err != nil {
		return err
	}
	defer session.Close()

	cursor := ""
	asked := map[string]bool{}
	for !asked[cursor] && len(asked) < maxPages {
		asked[cursor] = true
		answer, err := session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			return err
		}
		page, err := wire.takeListing()
		if err != nil {
			return err
		}
		if err := l.listing(page, true); err != nil {
			return err
		}
		cursor = answer.NextCursor
		if cursor == "" {
			return nil
		}
	}
	return fmt.Errorf("its pages go round in a circle, or number over %d", maxPages)
}
