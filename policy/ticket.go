package policy

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/policy/decision"
)

// ticketVersion alone is the ticket of a response that needs no look.
const ticketVersion = "1"

// A ticket is all that the judge of a response knows of its request. Envoy
// sends it again with every chunk, so it leaves out what it can.
type ticket struct {
	ID        string       `json:"id"`
	Pack      string       `json:"pack"`
	API       decision.API `json:"api,omitempty"`
	Host      string       `json:"host,omitempty"`
	Path      string       `json:"path,omitempty"`
	RequestID string       `json:"request,omitempty"`
	Trace     string       `json:"trace,omitempty"`

	Caller string         `json:"caller,omitempty"`
	Scopes []string       `json:"scopes,omitempty"`
	Groups []string       `json:"groups,omitempty"`
	Claims map[string]any `json:"claims,omitempty"`

	// What to look for: a model's calls, an MCP server's messages, or one tool's result.
	Proposals bool   `json:"proposals,omitempty"`
	Messages  bool   `json:"messages,omitempty"`
	Tool      string `json:"tool,omitempty"`
	Holds     bool   `json:"holds,omitempty"` // a rule that is not in shadow wants it

	// Store is set if the call is in the ledger.
	Store       string `json:"store,omitempty"`
	ErrorBodies bool   `json:"error_bodies,omitempty"`

	Offers      bool            `json:"offers,omitempty"`
	Streams     bool            `json:"streams,omitempty"`
	Aliases     dialect.Aliases `json:"aliases,omitempty"`
	Asked       []asked         `json:"asked,omitempty"`
	Batch       bool            `json:"batch,omitempty"`
	Sessionless bool            `json:"sessionless,omitempty"` // a GET that may open an HTTP+SSE transport
}

// asked is a JSON-RPC request that waits for its answer.
type asked struct {
	ID     string `json:"id"`
	Method string `json:"method"`
	Tool   string `json:"tool,omitempty"`
}

func (t *ticket) reads() bool { return t.Proposals || t.Messages || t.Tool != "" }

func (t *ticket) encode() string {
	if !t.reads() {
		return ticketVersion
	}
	var plain, text [512]byte
	return string(base64.RawURLEncoding.AppendEncode(append(text[:0], ticketVersion+"."...), t.appendJSON(plain[:0])))
}

func decodeTicket(text string) (t ticket, err error) {
	version, encoded, hasContent := strings.Cut(text, ".")
	if version != ticketVersion {
		return t, errors.New("its ticket is of another version of toolgate; finish the upgrade")
	}
	if !hasContent {
		return t, nil
	}
	decoder := json.NewDecoder(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(encoded)))
	decoder.UseNumber()
	if decoder.Decode(&t) != nil || !t.reads() {
		return ticket{}, errors.New("its ticket is damaged; let no other filter write ext_authz's metadata")
	}
	return t, nil
}

// calledTool is that of the first call, if there is one.
func (t *ticket) calledTool() string {
	for _, request := range t.Asked {
		if request.Tool != "" {
			return request.Tool
		}
	}
	return t.Tool
}

func (t *ticket) stage() decision.Stage {
	switch {
	case t.calledTool() != "" || t.Store != "":
		return decision.StageResult
	case t.Messages && (!t.Proposals || t.API == decision.MCP):
		return decision.StageListing
	default:
		return decision.StageProposal
	}
}

func (t *ticket) wire() decision.Wire {
	wire := decision.Wire{API: t.API, Batch: t.Batch}
	for _, request := range t.Asked {
		wire.Requests = append(wire.Requests, decision.RPCRequest{ID: request.ID, Method: request.Method})
	}
	return wire
}
