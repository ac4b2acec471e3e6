// Package recording is the format of `serve --record`: JSON Lines that hold
// what a decision needs, and no prompts, results or credentials.
package recording

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	// Version is on every line, so that recordings can be joined, cut and sorted.
	// Version 2 added other_names, answers_have_ids, stored_tools and any_host.
	// Version 3 added items and lists_items.
	Version = 3
	// ItemsVersion is the first that holds resources and prompts.
	ItemsVersion = 3
	// FirstVersion is the oldest that can be read.
	FirstVersion = 1
	// MaxLine bounds a line in bytes.
	MaxLine = 128 << 20

	versionKey = "toolgate_recording"
)

// An Entry is one line: a request, the calls that a model proposed at one
// point of a response, or one entry of a listing.
type Entry struct {
	Version int            `json:"toolgate_recording"`
	Time    time.Time      `json:"time"`
	ID      string         `json:"decision_id"` // a response has its request's
	Stage   decision.Stage `json:"stage"`
	Circumstances

	Tools []Tool `json:"tools,omitempty"` // offered or, at that stage, listed
	Calls []Call `json:"calls,omitempty"` // made or, at that stage, proposed
	Items []Item `json:"items,omitempty"` // asked for or, at that stage, listed
	Shape
	// Unreadable is why the body could not be read. Tools and Calls are then empty.
	Unreadable decision.Code `json:"unreadable,omitempty"`

	// Awaits is the stage at which the response was to be judged, and so recorded.
	Awaits  decision.Stage `json:"awaits,omitempty"`
	Outcome Outcome        `json:"outcome"`
}

// IsResponse reports whether the entry is a part of a response.
func (e *Entry) IsResponse() bool {
	return e.Stage == decision.StageProposal || e.Stage == decision.StageListing
}

// The ways of asking, other than ext_authz.
const (
	ViaForwardAuth = "forward-auth"
	ViaDispatch    = "dispatch"
)

// Circumstances are where a request went, and who sent it.
type Circumstances struct {
	Method string `json:"method,omitempty"`
	Host   string `json:"host,omitempty"`
	Path   string `json:"path,omitempty"`  // without the query
	Pack   string `json:"pack,omitempty"`  // the one asked for by name; in a response, the one that judged
	Via    string `json:"via,omitempty"`   // forward-auth or dispatch; empty for ext_authz
	Route  string `json:"route,omitempty"` // how the body was read: none, rest or call; empty off any route
	Caller Caller `json:"caller,omitzero"`
	// AnyHost says that the proxy sends every Host to the same upstream.
	AnyHost  bool `json:"any_host,omitempty"`
	OwnTools bool `json:"own_tools,omitempty"` // the agent runs its own tools, as under run
	// Editable says that the rules could have changed the request on its way.
	Editable bool `json:"editable,omitempty"`
}

// A Caller has the scopes that it brought, without the pack's grants.
type Caller struct {
	ID     string   `json:"id,omitempty"`
	Scopes []string `json:"scopes,omitempty"`
	Groups []string `json:"groups,omitempty"`
	Peer   string   `json:"peer,omitempty"`

	Fault     decision.Code `json:"fault,omitempty"`      // its token was refused, or could not be checked
	NoIssuer  bool          `json:"no_issuer,omitempty"`  // no token was looked for
	NeedsNone bool          `json:"needs_none,omitempty"` // a preflight, or OAuth discovery
}

// Shape is what policies ask about a request, beside its tools and calls.
type Shape struct {
	Prompts       bool   `json:"prompts,omitempty"` // a model may answer it
	Lists         bool   `json:"lists,omitempty"`   // it asks for tools/list
	Batch         bool   `json:"batch,omitempty"`   // of JSON-RPC messages
	Resumes       bool   `json:"resumes,omitempty"`
	SeesProposals bool   `json:"sees_proposals,omitempty"`
	Unseen        string `json:"unseen,omitempty"` // why a result cannot be seen

	ListsItems []tool.Kind `json:"lists_items,omitempty"` // it asks for these listings

	AnswersHaveIDs bool `json:"answers_have_ids,omitempty"`
	StoredTools    bool `json:"stored_tools,omitempty"` // of a proposal: a stored reference supplied tools
}

// A Tool is offered or listed.
type Tool struct {
	Name       string   `json:"name"` // of a remote server, without its URL's user, password and query
	OtherNames []string `json:"other_names,omitempty"`
	Path       string   `json:"path,omitempty"`
	// InputSchema is as the request or the listing had it, if it had one.
	InputSchema json.RawMessage `json:"input_schema,omitempty"`
	// Definition is the whole of a listed tool. Of a vendor's tool it is only what says who runs it.
	Definition json.RawMessage `json:"definition,omitempty"`
}

// An Item is a resource or a prompt.
type Item struct {
	Kind       tool.Kind `json:"kind"`
	Name       string    `json:"name"` // of a resource, its URI without the user, password, query and fragment
	IsTemplate bool      `json:"template,omitempty"`
	Path       string    `json:"path,omitempty"`
	// IsCut says that Name has an ellipsis in place of one of those.
	IsCut bool `json:"cut,omitempty"`
}

// A Call is made or proposed.
type Call struct {
	Name       string          `json:"name"`
	OtherNames []string        `json:"other_names,omitempty"`
	Path       string          `json:"path,omitempty"`
	Arguments  json.RawMessage `json:"arguments"`
	Broken     string          `json:"broken,omitempty"` // why the arguments, then a string, are no JSON
}

// Line is the entry as it is written, with its line break. It shares no memory with e.
func (e *Entry) Line() ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(e); err != nil {
		return nil, err
	}
	if line.Len() > MaxLine {
		return nil, fmt.Errorf("its line would have over %d bytes", MaxLine)
	}
	return line.Bytes(), nil
}
