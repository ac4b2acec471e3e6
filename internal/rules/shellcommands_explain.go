package rules

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/tool"
)

// A shellExample is the first tool of a pack that takes a command, and where it takes it.
type shellExample struct {
	tool  string
	steps []string
}

func (e *shellExample) consider(name string, t *shellTool) {
	if e.tool == "" && len(t.command) > 0 {
		*e = shellExample{tool: strings.ReplaceAll(Unescape(name), "*", "any"), steps: t.command[0].steps}
	}
}

// CommandCall returns a call that would run a command. It reports false if the pack names no shell tool.
func (c *Chain) CommandCall(command string) (tool.Call, bool) {
	if c.shell.example.tool == "" {
		return tool.Call{}, false
	}
	var arguments tree = command
	for _, key := range slices.Backward(c.shell.example.steps) {
		arguments = object{key: arguments}
	}
	text, err := json.Marshal(arguments)
	return tool.Call{Name: c.shell.example.tool, JSON: string(text), Arguments: arguments}, err == nil
}

// ReadCommands returns what shell-commands makes of a call, for a person to see.
func (c *Chain) ReadCommands(ctx context.Context, call *tool.Call) []CommandReading {
	if c.layers != nil {
		if parts := c.layers.Own.ReadCommands(ctx, call); len(parts) > 0 {
			return parts
		}
		return c.layers.Baseline.ReadCommands(ctx, call)
	}
	var parts []CommandReading
	for t := range c.shell.tools.forCall(call) {
		parts = append(parts, t.read(ctx, &c.shell.source, call).parts...)
	}
	return parts
}
