package rules

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/script"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// freeFormField is the argument that holds the text of a free-form call.
const freeFormField = "input"

// ScriptSettings is one entry of a pack's "scripts".
type ScriptSettings struct {
	Tool  packfile.At[string] `key:"tool" is:"required,short" about:"A tool's name or pattern."`
	Field packfile.At[string] `key:"field" about:"The path to the argument that holds the JavaScript. By default input, which is the text of a free-form tool."`
}

// A scriptTool is a tool whose argument is JavaScript that calls other tools.
type scriptTool struct {
	source
	path   string
	fields []field
}

func (l *Loader) addScript(written *ScriptSettings) {
	path := packfile.At[string]{Value: written.Field.Or(freeFormField), Position: cmp.Or(written.Field.Position, written.Tool.Position)}
	paths := []packfile.At[string]{path}
	entry := &scriptTool{
		source: source{pack: l.Baseline, policy: "scripts", shadow: l.Shadow}.at(written.Tool.Position),
		path:   path.Value,
		fields: l.plainFields(paths),
	}
	l.chain.scripts.add(l.calledPattern(written.Tool), entry)

	var info Info
	info.require(decision.StageProposal, &entry.source)
	info.list(entry.source, "script of", paths, written.Tool)
	l.chain.include(&info)
}

// withInnerCalls returns the input that rules see: after the message's own calls come those
// that its scripts make. The original is left alone, since it is what is answered and recorded.
func (c *Chain) withInnerCalls(ctx context.Context, in *tool.Input) (*tool.Input, []decision.Finding) {
	if in.Stage == decision.StageResult {
		return in, nil
	}
	var inner []tool.Call
	var findings []decision.Finding
	for call := range callsOf(ctx, in) {
		calls, objections := c.readScripts(call)
		inner = append(inner, calls...)
		findings = append(findings, objections...)
		if len(inner) > script.MaxCalls {
			return in, append(findings, decision.Finding{Code: decision.UnreadableCall, Tool: call.Name,
				Message: "the scripts make too many calls between them; send one at a time"})
		}
	}
	if inner == nil {
		return in, findings
	}
	expanded := *in
	expanded.Calls = slices.Concat(in.Calls, inner)
	return &expanded, findings
}

func (c *Chain) readScripts(call *tool.Call) (inner []tool.Call, findings []decision.Finding) {
	var read []string // several entries may name one argument, whose calls count once
	for entry := range c.scripts.forCall(call) {
		if slices.Contains(read, entry.path) {
			continue
		}
		read = append(read, entry.path)
		values, objections := entry.lookUp(entry.fields, call)
		if objections != nil {
			return nil, objections
		}
		calls, err := c.callsIn(values, call)
		if err != nil {
			return nil, []decision.Finding{entry.finding(decision.UnreadableCall, call.Name, "",
				"the script in argument %s of %s cannot be judged: %v", entry.path, tool.Quoted(call.Name), err)}
		}
		inner = append(inner, calls...)
	}
	return inner, nil
}

// callsIn reads the script that a field has led to.
func (c *Chain) callsIn(values []fieldValue, outer *tool.Call) ([]tool.Call, error) {
	errNoText := errors.New("it is missing, or is not one string; send JavaScript source text")
	if len(values) != 1 {
		return nil, errNoText
	}
	text, isText := values[0].value.(string)
	if !isText {
		return nil, errNoText
	}
	found, err := script.Read(text, tool.Unknown{})
	if err != nil {
		return nil, err
	}
	calls := make([]tool.Call, len(found))
	for i, made := range found {
		if c.scripts.has(made.Name, nil) {
			return nil, errors.New("it runs another script; make that one's calls in this one")
		}
		calls[i], err = innerCall(made, outer)
		if err != nil {
			return nil, err
		}
	}
	return calls, nil
}

// innerCall gives a script's call the shape that it would have if the model made it directly.
func innerCall(made script.Call, outer *tool.Call) (tool.Call, error) {
	call := tool.Call{Name: made.Name, Path: outer.Path, InScript: true, Repeats: made.Repeats, HasUnknown: made.HasUnknown}
	if _, bare, hasNamespace := strings.Cut(strings.TrimPrefix(made.Name, "mcp__"), "__"); hasNamespace {
		call.AddOtherNames(bare)
	}
	switch argument := made.Argument.(type) {
	case string:
		call.Arguments = object{freeFormField: argument}
	case object, tool.Unknown:
		call.Arguments = argument
	case nil:
		call.Arguments = object{}
	default:
		return call, errors.New("it gives a tool an argument that is neither an object nor a string; write tools.NAME({…})")
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(call.Arguments)
	call.JSON = strings.TrimSpace(text.String())
	return call, err
}
