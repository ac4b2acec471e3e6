package learn

import (
	"context"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolgate.example/toolgate/internal/tool"
)

// A pageReader learns the page at a cursor, and returns the next page's cursor.
type pageReader func(cursor string) (next string, err error)

func eachPage(read pageReader) error {
	cursor := ""
	asked := map[string]bool{}
	for !asked[cursor] && len(asked) < maxPages {
		asked[cursor] = true
		next, err := read(cursor)
		if err != nil || next == "" {
			return err
		}
		cursor = next
	}
	return fmt.Errorf("its pages go round in a circle, or number over %d", maxPages)
}

// isUnknownMethod reports whether a server has said that it has no such listing.
func isUnknownMethod(err error) bool {
	refusal, isRefusal := errors.AsType[*jsonrpc.Error](err)
	return isRefusal && refusal.Code == jsonrpc.CodeMethodNotFound
}

// askItems learns the resources, templates and prompts that a server says it has.
func (l *Learner) askItems(ctx context.Context, session *mcp.ClientSession, offered *mcp.ServerCapabilities) error {
	lister := itemLister{learner: l, session: session}
	lists := []struct {
		about     string
		kind      tool.Kind
		isOffered bool
		read      func(ctx context.Context, cursor string) (string, error)
	}{
		{"resources", tool.KindResource, offered.Resources != nil, lister.resources},
		{"resource templates", tool.KindResource, offered.Resources != nil, lister.templates},
		{"prompts", tool.KindPrompt, offered.Prompts != nil, lister.prompts},
	}
	for _, list := range lists {
		if !list.isOffered {
			continue
		}
		l.expectItems(list.kind)
		err := eachPage(func(cursor string) (string, error) { return list.read(ctx, cursor) })
		if err == nil || isUnknownMethod(err) {
			continue
		}
		// The tools are still worth a pack, unless the server has gone.
		if _, isRefusal := errors.AsType[*jsonrpc.Error](err); !isRefusal {
			return fmt.Errorf("while listing its %s: %w", list.about, err)
		}
		l.notes[fmt.Sprintf("the server did not list all its %s, so the rest are refused: %s", list.about, summary(err.Error()))] = true
	}
	return nil
}

// An itemLister has a method for a page of each listing.
type itemLister struct {
	learner *Learner
	session *mcp.ClientSession
}

func (i itemLister) resources(ctx context.Context, cursor string) (string, error) {
	page, err := i.session.ListResources(ctx, &mcp.ListResourcesParams{Cursor: cursor})
	if err != nil {
		return "", err
	}
	for _, entry := range page.Resources {
		if entry != nil {
			i.learner.useItem(tool.Item{Kind: tool.KindResource, Name: entry.URI}, sighting{isListed: true})
		}
	}
	return page.NextCursor, nil
}

func (i itemLister) templates(ctx context.Context, cursor string) (string, error) {
	page, err := i.session.ListResourceTemplates(ctx, &mcp.ListResourceTemplatesParams{Cursor: cursor})
	if err != nil {
		return "", err
	}
	for _, entry := range page.ResourceTemplates {
		if entry != nil {
			i.learner.useItem(tool.Item{Kind: tool.KindResource, Name: entry.URITemplate, IsTemplate: true}, sighting{isListed: true})
		}
	}
	return page.NextCursor, nil
}

func (i itemLister) prompts(ctx context.Context, cursor string) (string, error) {
	page, err := i.session.ListPrompts(ctx, &mcp.ListPromptsParams{Cursor: cursor})
	if err != nil {
		return "", err
	}
	for _, entry := range page.Prompts {
		if entry != nil {
			i.learner.useItem(tool.Item{Kind: tool.KindPrompt, Name: entry.Name}, sighting{isListed: true})
		}
	}
	return page.NextCursor, nil
}
