package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// request is a POST of JSON.
type request struct {
	path, token string
	body        []byte
	host        string // if it is not the usual one
	pack        string // the `pack` context extension
}

// request returns a workload's first body, as checkload wrote it.
func (b *bench) request(workload string) (request, error) {
	body, err := os.ReadFile(filepath.Join(b.dir, workload+".json"))
	if workload == "call" {
		return request{path: "/mcp", body: body}, err
	}
	return request{path: "/v1/chat/completions", body: body}, err
}

// prefixed puts text at the start of the last string that has this key.
func (r request) prefixed(key, text string) request {
	opening := []byte(`"` + key + `":"`)
	at := bytes.LastIndex(r.body, opening) + len(opening)
	r.body = slices.Concat(r.body[:at], []byte(text), r.body[at:])
	return r
}

func (r request) withUndeclaredTool() request { return r.prefixed("name", "undeclared_") }

// chat is the body of the agent workload.
type chat struct {
	Model    string            `json:"model"`
	Messages []json.RawMessage `json:"messages"`
	Tools    []chatTool        `json:"tools"`
	Stream   bool              `json:"stream"`
}

type chatTool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		Parameters  json.RawMessage `json:"parameters"`
	} `json:"function"`
}

func (r request) edited(edit func(*chat)) (request, error) {
	var c chat
	if err := json.Unmarshal(r.body, &c); err != nil {
		return r, err
	}
	edit(&c)
	var err error
	r.body, err = json.Marshal(c)
	return r, err
}

// withBodyTimes repeats the history until the body is that many times as long.
func (r request) withBodyTimes(times int) (request, error) {
	return r.edited(func(c *chat) {
		for i, missing := 0, (times-1)*len(r.body); missing > 0; i++ {
			c.Messages = append(c.Messages, c.Messages[i])
			missing -= len(c.Messages[i]) + len(",")
		}
	})
}

// withTools offers that many generated tools, and drops the history so that they are most of the work.
func (r request) withTools(count int) (request, error) {
	return r.edited(func(c *chat) {
		tools := make([]chatTool, count)
		for i := range tools {
			tools[i] = c.Tools[i%len(c.Tools)]
			tools[i].Function.Name = generatedTool(i)
		}
		c.Messages = c.Messages[:2]
		c.Tools = tools
	})
}

func generatedTool(i int) string { return fmt.Sprintf("service%d_action%d", i/20, i%20) }
