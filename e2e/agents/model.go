package agents

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"
)

// A Turn is one answer of the model: a call if it has one, and otherwise its text.
type Turn struct {
	Text string
	// Command is run with the agent's own shell tool.
	Command string
	// Tool is called with Input: a JSON object, or any text for a free-form tool.
	Tool, Input string
}

// Say is a turn that ends the task with a text.
func Say(text string) Turn { return Turn{Text: text} }

// Shell is a turn that runs a command.
func Shell(command string) Turn { return Turn{Command: command} }

// Call is a turn that calls a tool by name, whether or not the agent has it.
func Call(tool, input string) Turn { return Turn{Tool: tool, Input: input} }

// A Request is what the model received.
type Request struct {
	Method, Path string
	Header       http.Header
	Body         []byte
	// Tools are the names of those offered.
	Tools []string
}

// A Model stands in for a vendor, on loopback. It speaks Anthropic's Messages,
// OpenAI's Responses and Chat Completions, and Gemini's API, under any prefix.
//
// Each request that offers tools gets the script's next turn. The rest are an
// agent's errands, such as a title for the session, and use up no turn.
type Model struct {
	URL string

	mu       sync.Mutex
	script   []Turn
	played   int
	requests []Request
}

// StartModel serves a script until the test ends.
func StartModel(t testing.TB, script ...Turn) *Model {
	t.Helper()
	model := &Model{script: script}
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	model.URL = server.URL
	return model
}

// Requests returns all that came, in order.
func (m *Model) Requests() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Turns returns the requests that were answered from the script.
func (m *Model) Turns() []Request {
	return slices.DeleteFunc(m.Requests(), func(r Request) bool { return len(r.Tools) == 0 })
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := readBody(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	request := Request{Method: r.Method, Path: r.URL.Path, Header: r.Header, Body: body, Tools: offeredTools(body)}
	answer := m.next(request)
	switch path := r.URL.Path; {
	case r.Method != http.MethodPost:
		http.NotFound(w, r)
	case strings.HasSuffix(path, "/messages"), strings.HasSuffix(path, ":streamRawPredict"):
		answer.asAnthropic(w)
	case strings.HasSuffix(path, "/responses"):
		answer.asResponses(w)
	case strings.HasSuffix(path, "/chat/completions"):
		answer.asChat(w)
	case strings.HasSuffix(path, ":streamGenerateContent"):
		writeEvents(w, answer.asGemini())
	case strings.HasSuffix(path, ":generateContent"):
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, encode(answer.asGemini()))
	default:
		http.NotFound(w, r)
	}
}

// readBody undoes zstd, which Codex uses after a ChatGPT sign-in.
func readBody(r *http.Request) ([]byte, error) {
	if r.Header.Get("Content-Encoding") != "zstd" {
		return io.ReadAll(r.Body)
	}
	decoder, err := zstd.NewReader(r.Body)
	if err != nil {
		return nil, err
	}
	defer decoder.Close()
	return io.ReadAll(decoder)
}

// errandText suits Gemini CLI's choice of a model, which asks again until it gets such JSON.
const errandText = `{"complexity_reasoning":"simple","complexity_score":1}`

// next records a request and takes its turn.
func (m *Model) next(request Request) answer {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, request)
	id := fmt.Sprint(len(m.requests))
	if len(request.Tools) == 0 {
		return answer{Turn: Say(errandText), id: id}
	}
	turn := Say("The script has ended.")
	if m.played < len(m.script) {
		turn = m.script[m.played]
		m.played++
	}
	if turn.Command != "" {
		turn = shellCall(turn.Command, request.Tools)
	}
	return answer{Turn: turn, id: id}
}

// shellCall calls the shell tool that is on offer.
func shellCall(command string, offered []string) Turn {
	switch {
	case slices.Contains(offered, "exec_command"):
		return Call("exec_command", encode(object{"cmd": command}))
	case slices.Contains(offered, "exec"):
		return Call("exec", "text(await tools.exec_command({cmd: "+encode(command)+"}))")
	}
	for _, name := range []string{"Bash", "bash", "run_shell_command"} {
		if slices.Contains(offered, name) {
			return Call(name, encode(object{"command": command, "description": "Run a command"}))
		}
	}
	return Say("No shell tool is on offer.")
}

// An offer is a request or a part of one, as far as it names tools.
type offer struct {
	Type, Name           string
	Function             *offer
	Tools                []offer
	FunctionDeclarations []offer
	Input                []offer
}

func offeredTools(body []byte) []string {
	var request offer
	_ = json.Unmarshal(body, &request) // a part of another shape names no tool
	tools := request.Tools
	for _, item := range request.Input {
		tools = append(tools, item.Tools...)
	}
	return toolNames(tools)
}

func toolNames(tools []offer) (names []string) {
	for _, tool := range tools {
		inner := slices.Concat(tool.Tools, tool.FunctionDeclarations)
		switch {
		case len(inner) > 0:
			names = append(names, toolNames(inner)...)
		case tool.Function != nil:
			names = append(names, tool.Function.Name)
		case tool.Name != "":
			names = append(names, tool.Name)
		default:
			names = append(names, tool.Type)
		}
	}
	return names
}

type object = map[string]any

// encode leaves <, > and & as they are, as the vendors do.
func encode[T any](value T) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSpace(text.String())
}
