package wire

import (
	"maps"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// A Vocabulary is what one protocol adds to the structures that vendors share.
// A [Grammar] merges them all, so that each structure is walked once. Every
// field is optional.
type Vocabulary struct {
	// Steps of the reading, in their order.

	// Path reads the URL's path, once the body is parsed.
	Path func(r *RequestReader, path string)
	// Message reads the body, or each object of a body that is an array.
	Message func(r *RequestReader, message Value, at string)
	// BeforeTools reads what the entries in a request's "tools" refer to.
	BeforeTools func(r *RequestReader, body Value, at string)
	// Item reads one entry of a conversation, which it must not keep.
	Item func(r *RequestReader, item *Item)
	// Fields read members of a request whose keys are common words in other
	// JSON too. A repeated or recased one is therefore not refused. Each is
	// read, which covers whichever the server takes.
	Fields map[string]FieldReader
	// Finish runs last, even if the body is not read. Client.API is set by then.
	Finish func(r *RequestReader)

	// Entries in a list of tools.

	// FunctionTypes are values of "type" that mean the caller's own function.
	FunctionTypes []string
	// ServerTypes are those that mean a remote MCP server, and ServerAddresses
	// the paths of keys at which an entry gives its address.
	ServerTypes     []string
	ServerAddresses [][]string
	// ToolTypes read entries of other types. One that no protocol lists is a "builtin:" tool.
	ToolTypes map[string]TypeReader
	// ToolKeys read entries that say what they are by a key, which counts in
	// camel case, as it is given here, and in snake case.
	ToolKeys map[string]KeyReader
	// SchemaPaths are paths of keys at which a function gives the schema of its arguments.
	SchemaPaths [][]string

	// What depends on the tools, for when some are removed.

	// Choices are where a request says which tools the model may or must call.
	Choices []ToolChoice
	// ContainerTypes are values of "type" of an object that is only there to hold tools.
	ContainerTypes []string
	// NonEmptyLists are keys of lists that a vendor refuses if they are empty.
	NonEmptyLists []string
	// NeedsTool reports whether the vendor would refuse a request that is left with no tool.
	NeedsTool func(body Value) bool
	// MarkerKeys make an entry of a list of tools a remark on the others.
	MarkerKeys []string

	// What the response will hold.

	// PromptKeys are members of a body that ask a model for an answer, in lower case.
	PromptKeys []string
	// AnsweredKeys are members of a body whose tools are called in its own
	// response. Those of a session or a batch are called where toolgate may not look.
	AnsweredKeys []string
	// StoringPaths are segments of a path, in lower case, that name a collection
	// whose members keep tools for later turns. TurnPaths name one turn, even below those.
	StoringPaths []string
	TurnPaths    []string
	// BulkMethods are ends of paths, in lower case, that return embeddings or images.
	BulkMethods []string
	// SeenWhenCalled has the vendor's tools whose calls come back under their
	// name only if their entry says so.
	SeenWhenCalled map[string]func(c *Cursor, entry Value) bool
	// Aliases returns the names under which a model may call a "builtin:" tool.
	Aliases func(name string) []string
}

// A FieldReader reads one member of a request.
type FieldReader func(r *RequestReader, field Field)

// A TypeReader reads an entry of a list of tools. It reports whether the entry
// is understood even if it has offered nothing. If not, it is a tool with no name.
type TypeReader func(r *RequestReader, entry Value, place Place) (understood bool)

// A KeyReader reads the member under a key of an entry. key is spelt as it was sent.
type KeyReader func(r *RequestReader, key string, member Value, place Place)

// A Grammar is all protocols' ways of writing a request.
type Grammar struct {
	protocols []RequestProtocol
	fallback  RequestProtocol

	paths       []func(*RequestReader, string)
	messages    []func(*RequestReader, Value, string)
	beforeTools []func(*RequestReader, Value, string)
	items       []func(*RequestReader, *Item)
	fields      map[string][]FieldReader // by folded key
	finishes    []func(*RequestReader)

	functionTypes   map[string]bool
	serverTypes     map[string]bool
	serverAddresses [][]string
	toolTypes       map[string]TypeReader
	toolKeys        map[string]toolKey // by both spellings, folded
	schemaPaths     [][]string

	choices        []ToolChoice
	containerTypes map[string]bool
	nonEmptyLists  map[string]bool
	markerKeys     []string
	needsTool      []func(Value) bool

	promptKeys     map[string]bool
	answeredKeys   map[string]bool
	storingPaths   map[string]bool
	turnPaths      map[string]bool
	bulkMethods    []string
	seenWhenCalled map[string]func(*Cursor, Value) bool
	aliases        []func(string) []string
}

type toolKey struct {
	camel, snake string
	read         KeyReader
}

// NewGrammar merges the protocols' vocabularies. A caller that none of them
// recognises is taken to speak fallback.
func NewGrammar(protocols []Protocol, fallback RequestProtocol) *Grammar {
	g := &Grammar{
		fallback:       fallback,
		fields:         map[string][]FieldReader{},
		functionTypes:  map[string]bool{},
		serverTypes:    map[string]bool{},
		toolTypes:      map[string]TypeReader{},
		toolKeys:       map[string]toolKey{},
		containerTypes: map[string]bool{},
		nonEmptyLists:  map[string]bool{"tools": true},
		promptKeys:     map[string]bool{"tools": true},
		answeredKeys:   map[string]bool{"tools": true},
		storingPaths:   map[string]bool{},
		turnPaths:      map[string]bool{},
		seenWhenCalled: map[string]func(*Cursor, Value) bool{},
	}
	for _, protocol := range protocols {
		vocabulary := protocol.Vocabulary()
		g.protocols = append(g.protocols, protocol)
		g.addSteps(&vocabulary)
		g.addEntries(&vocabulary)
		g.addOutcomes(&vocabulary)
	}
	return g
}

func (g *Grammar) addSteps(v *Vocabulary) {
	if v.Path != nil {
		g.paths = append(g.paths, v.Path)
	}
	if v.Message != nil {
		g.messages = append(g.messages, v.Message)
	}
	if v.BeforeTools != nil {
		g.beforeTools = append(g.beforeTools, v.BeforeTools)
	}
	if v.Item != nil {
		g.items = append(g.items, v.Item)
	}
	for key, read := range v.Fields {
		folded := strictjson.Fold(key)
		g.fields[folded] = append(g.fields[folded], read)
	}
	if v.Finish != nil {
		g.finishes = append(g.finishes, v.Finish)
	}
}

func (g *Grammar) addEntries(v *Vocabulary) {
	addAll(g.functionTypes, v.FunctionTypes)
	addAll(g.serverTypes, v.ServerTypes)
	g.serverAddresses = append(g.serverAddresses, v.ServerAddresses...)
	maps.Copy(g.toolTypes, v.ToolTypes)
	for camel, read := range v.ToolKeys {
		key := toolKey{camel: camel, snake: tool.SnakeCase(camel), read: read}
		g.toolKeys[strictjson.Fold(key.camel)] = key
		g.toolKeys[key.snake] = key
	}
	g.schemaPaths = append(g.schemaPaths, v.SchemaPaths...)
	g.choices = append(g.choices, v.Choices...)
	addAll(g.containerTypes, v.ContainerTypes)
	addAll(g.nonEmptyLists, v.NonEmptyLists)
	g.markerKeys = append(g.markerKeys, v.MarkerKeys...)
	if v.NeedsTool != nil {
		g.needsTool = append(g.needsTool, v.NeedsTool)
	}
}

func (g *Grammar) addOutcomes(v *Vocabulary) {
	addAll(g.promptKeys, v.PromptKeys)
	addAll(g.answeredKeys, v.AnsweredKeys)
	addAll(g.storingPaths, v.StoringPaths)
	addAll(g.turnPaths, v.TurnPaths)
	g.bulkMethods = append(g.bulkMethods, v.BulkMethods...)
	maps.Copy(g.seenWhenCalled, v.SeenWhenCalled)
	if v.Aliases != nil {
		g.aliases = append(g.aliases, v.Aliases)
	}
}

func addAll(set map[string]bool, members []string) {
	for _, member := range members {
		set[member] = true
	}
}
