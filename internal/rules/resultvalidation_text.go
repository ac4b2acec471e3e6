package rules

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// takesAsText reports whether plain_text decides on a result, in place of schemas.
// An object that fails its schema never gets a second chance as a string.
func (v *resultValidation) takesAsText(call *tool.Call, result *tool.Result, failsSchemas bool) bool {
	if !v.plainText.has(call.Name, call.OtherNames) {
		return false
	}
	if !v.schemas.has(call.Name, call.OtherNames) {
		return true
	}
	return failsSchemas && !hasOnlyValue(result) && !result.IsStructured && !slices.ContainsFunc(result.Texts, isJSONContainer)
}

// hasOnlyValue reports whether a result is a value with no text, as an application's report may be.
func hasOnlyValue(result *tool.Result) bool { return len(result.Texts) == 0 && result.Value != nil }

func isJSONContainer(text string) bool {
	value, err := strictjson.ParseLenient(strings.TrimPrefix(text, "\uFEFF"))
	return err == nil && (value.IsObject() || value.IsArray())
}

func (v *resultValidation) judgeText(ctx context.Context, call *tool.Call, result *tool.Result) []decision.Finding {
	text := tool.Result{Value: strings.Join(result.Texts, "\n")}
	if result.HasMedia || hasOnlyValue(result) {
		text.Broken = "is not plain text"
	}
	var findings []decision.Finding
	for entry := range v.plainText.forCall(call) {
		findings = append(findings, entry.judgeResult(ctx, call.Name, &text)...)
	}
	return findings
}

// textMatches reports whether a result's texts say no more and no less than its structured content.
func textMatches(result *tool.Result) bool {
	texts := slices.DeleteFunc(slices.Clone(result.Texts), isBlank)
	if !result.IsStructured || len(texts) == 0 {
		return true
	}
	if result.Broken != "" {
		return false
	}
	if textsSay(texts, result.Value) {
		return true
	}
	// Servers wrap a value that is no object, under "result" or "content", and write the text from the bare value.
	object, _ := result.Value.(map[string]strictjson.Tree)
	values := slices.Collect(maps.Values(object))
	return len(values) == 1 && textsSay(texts, values[0])
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// textsSay reports whether texts are a value as a whole, or its items one by one.
func textsSay(texts []string, value strictjson.Tree) bool {
	if len(texts) == 1 && textSays(texts[0], value) {
		return true
	}
	items, isList := value.([]strictjson.Tree)
	return isList && (slices.EqualFunc(texts, items, textSays) || slices.EqualFunc(texts, appendShown(nil, items), textSays))
}

// appendShown flattens a list as FastMCP does, which writes no text for null.
func appendShown(shown, items []strictjson.Tree) []strictjson.Tree {
	for _, item := range items {
		inner, isList := item.([]strictjson.Tree)
		text, isText := item.(string)
		switch {
		case isList:
			shown = appendShown(shown, inner)
		case item == nil, isText && isBlank(text):
		default:
			shown = append(shown, item)
		}
	}
	return shown
}

// pythonWords are the JSON for what Python's str makes of its constants.
var pythonWords = map[string]string{"True": "true", "False": "false", "None": "null"}

func textSays(text string, value strictjson.Tree) bool {
	if bare, isText := value.(string); isText && bare == text {
		return true
	}
	if word, isWord := pythonWords[text]; isWord {
		text = word
	}
	parsed := tool.ParseResult(text)
	return parsed.Broken == "" && sameValue(parsed.Value, value)
}

func sameValue(a, b strictjson.Tree) bool {
	switch a := a.(type) {
	case map[string]strictjson.Tree:
		other, isObject := b.(map[string]strictjson.Tree)
		return isObject && maps.EqualFunc(a, other, sameValue)
	case []strictjson.Tree:
		other, isList := b.([]strictjson.Tree)
		return isList && slices.EqualFunc(a, other, sameValue)
	case json.Number:
		other, isNumber := b.(json.Number)
		return isNumber && equalNumbers(a.String(), other.String())
	default:
		return a == b
	}
}

// equalNumbers compares two integers exactly, and other numbers as the doubles that a server had.
func equalNumbers(a, b string) bool {
	if a == b || !strings.ContainsAny(a+b, ".eE") {
		return a == b
	}
	first, firstErr := strconv.ParseFloat(a, 64)
	second, secondErr := strconv.ParseFloat(b, 64)
	return firstErr == nil && secondErr == nil && first == second
}
