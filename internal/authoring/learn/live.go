package learn

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxPages = 1000

// Ask learns every page of a live MCP server's tools, resources and prompts, over Streamable HTTP.
//
// A server may list other tools, or other definitions, by what its client can
// do. So Ask connects twice: as a client that can do nothing, and as one that
// can do everything.
func (l *Learner) Ask(ctx context.Context, target *url.URL, header http.Header) error {
	before := l.seen
	for _, isCapable := range []bool{false, true} {
		wire := &tap{target: target, header: header, declaresTasks: isCapable}
		if err := l.askURL(ctx, wire, isCapable); err != nil {
			return fmt.Errorf("cannot list the tools of %s: %.300s%s", target.Host, oneLine(err.Error()), wire.cure())
		}
	}
	if l.seen == before {
		l.warnf("%s lists no tool", target.Host)
	}
	return nil
}

func newClient(isCapable bool) *mcp.Client {
	return mcp.NewClient(&mcp.Implementation{Name: "toolgate", Version: "1"}, &mcp.ClientOptions{Capabilities: capabilities(isCapable)})
}

func connect(ctx context.Context, wire *tap, isCapable bool) (*mcp.ClientSession, error) {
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
	return newClient(isCapable).Connect(ctx, transport, nil)
}

func (l *Learner) askURL(ctx context.Context, wire *tap, isCapable bool) error {
	session, err := connect(ctx, wire, isCapable)
	if err != nil {
		return err
	}
	defer session.Close()
	return l.askSession(ctx, session, wire)
}

func (l *Learner) askSession(ctx context.Context, session *mcp.ClientSession, source listingSource) error {
	offered := cmp.Or(session.InitializeResult().Capabilities, &mcp.ServerCapabilities{})
	err := eachPage(func(cursor string) (string, error) {
		answer, err := session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			return "", err
		}
		page, err := source.takeListing()
		if err != nil {
			return "", err
		}
		return answer.NextCursor, l.listing(page, true)
	})
	hasNoTools := offered.Tools == nil && isUnknownMethod(err)
	if err != nil && !hasNoTools {
		return err
	}
	return l.askItems(ctx, session, offered)
}
