package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
)

const (
	turnBytes  = 64 << 10
	turnEvents = 100
	// newBytes is the text that a turn adds. The rest is history, which toolgate has seen before.
	newBytes = 3 << 10

	modelName = "claude-sonnet-4-5"
	// lastPrompt ends each request. A number follows it, so that no two are alike.
	lastPrompt = "Now run the tests again. Attempt "
)

var vocabulary = strings.Fields(`the a of to and in for with when before after because file test function
	error value request change build package result should never always read write return check directory`)

// agentTools are those of a coding agent, each with its parameters. The first parameter is required.
var agentTools = [][]string{
	{"Task", "prompt", "description", "subagent_type"},
	{"Bash", "command", "description"},
	{"Glob", "pattern", "path"},
	{"Grep", "pattern", "path", "glob", "type", "output_mode"},
	{"Read", "file_path", "pages"},
	{"Edit", "file_path", "old_string", "new_string"},
	{"Write", "file_path", "content"},
	{"NotebookEdit", "notebook_path", "cell_id", "new_source", "cell_type", "edit_mode"},
	{"WebFetch", "url", "prompt"},
	{"WebSearch", "query"},
	{"TodoWrite", "todos"},
	{"BashOutput", "bash_id", "filter"},
	{"KillShell", "shell_id"},
	{"ExitPlanMode", "plan"},
}

// messagesRequest is a request to Anthropic's Messages API.
type messagesRequest struct {
	Model     string        `json:"model"`
	Messages  []turnMessage `json:"messages"`
	System    []block       `json:"system"`
	Tools     []object      `json:"tools"`
	MaxTokens int           `json:"max_tokens"`
	Stream    bool          `json:"stream"`
}

type turnMessage struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

type block struct {
	Type      string            `json:"type"`
	Text      string            `json:"text,omitempty"`
	ID        string            `json:"id,omitempty"`
	Name      string            `json:"name,omitempty"`
	Input     map[string]string `json:"input,omitempty"`
	ToolUseID string            `json:"tool_use_id,omitempty"`
	Content   string            `json:"content,omitempty"`
}

func textBlock(text string) block { return block{Type: "text", Text: text} }

// encode leaves <, > and & as they are, as an agent's JavaScript does.
func encode[T any](value T) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // Only strings and numbers are given.
	return strings.TrimSpace(text.String())
}

// author writes the same text in every run.
type author struct{ random *rand.Rand }

func newAuthor() author { return author{rand.New(rand.NewPCG(1, 2))} } //nolint:gosec // Sample text.

func (a author) word() string { return vocabulary[a.random.IntN(len(vocabulary))] }

// prose is Markdown of about that many bytes.
func (a author) prose(size int) string {
	endings := []string{". ", ". ", ", ", ".\n- ", ".\n\n", " `go vet` ", ` "as is" `, " — "}
	var text strings.Builder
	for text.Len() < size {
		for range 4 + a.random.IntN(12) {
			text.WriteString(a.word() + " ")
		}
		text.WriteString(a.word() + endings[a.random.IntN(len(endings))])
	}
	return text.String()
}

// listing is source code with line numbers, which JSON fills with escapes.
func (a author) listing(size int) string {
	forms := []string{
		"func %s(%s string) error {", "\tif err := %s(ctx, &%s); err != nil {", "\t\treturn fmt.Errorf(\"%s %s: %%w\", err)",
		"\t} // %s %s", "\t%s = append(lines, \"%s\\n\")",
	}
	var text strings.Builder
	for line := 0; text.Len() < size; line++ {
		fmt.Fprintf(&text, "%6d\t%s\n", line+1, fmt.Sprintf(forms[line%len(forms)], a.word(), a.word()))
	}
	return text.String()
}

func (a author) tool(name string, parameters []string) object {
	properties := object{}
	for _, parameter := range parameters {
		properties[parameter] = object{"type": "string", "description": a.prose(60)}
	}
	schema := object{"type": "object", "properties": properties, "required": parameters[:1], "additionalProperties": false}
	return object{"name": name, "description": a.prose(900), "input_schema": schema}
}

// step is an earlier call, and its result.
func (a author) step(number int) []turnMessage {
	file := fmt.Sprintf("/home/dev/shop/internal/%s/%s.go", a.word(), a.word())
	call := block{Type: "tool_use", ID: fmt.Sprintf("toolu_01Earlier%015d", number)}
	result := block{Type: "tool_result", ToolUseID: call.ID}
	switch number % 4 {
	case 0:
		call.Name = "Grep"
		call.Input = map[string]string{"pattern": "func " + a.word(), "path": "/home/dev/shop"}
		result.Content = a.listing(400)
	case 1:
		call.Name = "Read"
		call.Input = map[string]string{"file_path": file}
		result.Content = a.listing(3000)
	case 2:
		call.Name = "Edit"
		call.Input = map[string]string{"file_path": file, "old_string": a.listing(150), "new_string": a.listing(200)}
		result.Content = "The file " + file + " has been updated."
	default:
		call.Name = "Bash"
		call.Input = map[string]string{"command": "go test ./internal/" + a.word(), "description": "Run the tests"}
		result.Content = a.prose(500)
	}
	return []turnMessage{{"assistant", []block{textBlock(a.prose(120)), call}}, {"user", []block{result}}}
}

// agentRequest has a system prompt, tools, and as much history as makes it that long.
func agentRequest(size int, stream bool) string {
	a := newAuthor()
	r := messagesRequest{Model: modelName, System: []block{textBlock(a.prose(8 << 10))}, MaxTokens: 32000, Stream: stream}
	for _, tool := range agentTools {
		r.Tools = append(r.Tools, a.tool(tool[0], tool[1:]))
	}
	r.Messages = []turnMessage{{"user", []block{textBlock(a.prose(400))}}}
	missing := size - newBytes - len(encode(r))
	for number := 0; missing > 0; number++ {
		step := a.step(number)
		r.Messages = append(r.Messages, step...)
		missing -= len(encode(step))
	}
	last := &r.Messages[len(r.Messages)-1]
	last.Content = append(last.Content, textBlock(a.listing(newBytes)+lastPrompt))
	return encode(r)
}
