package learn

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"toolgate.example/toolgate/internal/tool"
)

func asked(t *testing.T, handler http.Handler, header http.Header) (string, error) {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	learner := New(func(string) {})
	target, err := url.Parse(server.URL + "/mcp?key=hush")
	if err != nil {
		t.Fatal(err)
	}
	err = learner.Ask(t.Context(), target, header)
	return learner.Pack(&Old{}), err
}

func pagedServer(options mcp.StreamableHTTPOptions) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "paged", Version: "1"}, &mcp.ServerOptions{PageSize: 2})
	for i := range 5 {
		server.AddTool(&mcp.Tool{Name: fmt.Sprint("tool", i), InputSchema: json.RawMessage(city), OutputSchema: json.RawMessage(city)}, nil)
	}
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &options)
}

func TestEveryPageIsAsked(t *testing.T) {
	for _, options := range []mcp.StreamableHTTPOptions{{}, {JSONResponse: true}, {Stateless: true}} {
		server := pagedServer(options)
		guarded := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") != "Bearer token" || r.RequestURI != "/mcp?key=hush" {
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			server.ServeHTTP(w, r)
		})
		pack, err := asked(t, guarded, http.Header{"Authorization": {"Bearer token"}})
		if err != nil || strings.Count(pack, "sha256:") != 5 || strings.Count(pack, "required: [city]") != 10 {
			t.Errorf("%+v: %v\n%s", options, err, pack)
		}
		_, err = asked(t, guarded, nil)
		mentions(t, fmt.Sprint(err), "--header")
		lacks(t, fmt.Sprint(err)+pack, "hush")
	}
}

// listingAs answers tools/list with a result, byte for byte.
func listingAs(result string) http.HandlerFunc {
	server := pagedServer(mcp.StreamableHTTPOptions{})
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var request struct{ ID int }
		if !bytes.Contains(body, []byte("tools/list")) || json.Unmarshal(body, &request) != nil {
			r.Body = io.NopCloser(bytes.NewReader(body))
			server.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%d,"result":%s}`, request.ID, result)
	}
}

func TestAPinIsOfTheWire(t *testing.T) {
	entry := `{"name":"a","description":null,"x-own":1,"inputSchema":{"type":"object","maxProperties":9007199254740993}}`
	pack, err := asked(t, listingAs(`{"tools":[`+entry+`]}`), nil)
	if err != nil {
		t.Fatal(err)
	}
	mentions(t, pack, (&tool.Tool{Entry: entry}).Pin())
}

func TestAServerThatMisleads(t *testing.T) {
	_, err := asked(t, listingAs(`{"tools":[],"nextCursor":"again"}`), nil)
	mentions(t, fmt.Sprint(err), "in a circle")

	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	_, err = asked(t, http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect), nil)
	mentions(t, fmt.Sprint(err), "Temporary Redirect", "redirects are not followed")
}

func TestAnErrorDoesNotQuoteTheURL(t *testing.T) {
	_, err := asked(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), nil)
	mentions(t, fmt.Sprint(err), "cannot list the tools of 127.0.0.1")
	lacks(t, fmt.Sprint(err), "hush")
}

func TestAServerThatListsByWhatItsClientCanDo(t *testing.T) {
	var listing atomic.Value
	const same = `{"name":"same","inputSchema":{"type":"object"}}`
	pack, err := asked(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if bytes.Contains(body, []byte(`"elicitation"`)) {
			listing.Store(same + `,{"name":"ask","inputSchema":{}},{"name":"show","inputSchema":{},"_meta":{"ui":{}}}`)
		} else if bytes.Contains(body, []byte(`apabilities"`)) {
			listing.Store(same + `,{"name":"fallback","inputSchema":{}},{"name":"show","inputSchema":{}}`)
		}
		w.Header().Set("Content-Type", "application/json")
		var request struct {
			ID     int
			Method string
		}
		_ = json.Unmarshal(body, &request)
		switch request.Method {
		case "initialize":
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%d,"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}}`, request.ID)
		case "tools/list":
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%d,"result":{"tools":[%s]}}`, request.ID, listing.Load())
		case "notifications/initialized":
			w.WriteHeader(http.StatusAccepted)
		default:
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%d,"error":{"code":-32601,"message":"unknown"}}`, request.ID)
		}
	}), nil)
	if err != nil {
		t.Fatal(err)
	}
	mentions(t, pack, "- ask", "- fallback", `same: "sha256:`, `"show" was listed with different definitions`)
}
