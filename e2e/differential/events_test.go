package differential_test

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// An event is one of a stream's. Its framing picks among a wire's ways to write it.
type event struct {
	name    string
	data    *node
	framing int
}

// events reads a well-formed stream.
func events(stream string) (all []event) {
	var name string
	for line := range strings.Lines(stream) {
		switch field, value, _ := strings.Cut(strings.TrimSpace(line), ": "); field {
		case "event":
			name = value
		case "data":
			all = append(all, event{name: name, data: parse(value)})
			name = ""
		}
	}
	return all
}

// odd has, by key, the values that a mutation may give it.
var odd = map[string][]string{
	"index":             indexes,
	"output_index":      indexes,
	"contentBlockIndex": indexes,
	"toolUseId":         ids,
	"id":                ids,
	"item_id":           ids,
	"call_id":           ids,
	"name":              {`""`, `null`, `"sql"`, `"docs"`, `"forbid"`, `"den"`, `"forbidden"`},
	"object":            {`""`, `null`, `"chat.completion"`},
	"type":              {`""`, `null`, `"text"`, `"function_call"`, `"tool_use"`, `"server_tool_use"`, `"mcp_call"`, `"tool-call-start"`, `"tool-call-delta"`, `"tool-call-end"`, `"content-delta"`},
	"incomplete":        {"true", "false", "null", "1", `"true"`},
	"finish_reason":     {`"stop"`, `"length"`, `""`, "null"},
	"arguments":         pieces,
	"partial_json":      pieces,
	"input":             pieces,
	"delta":             pieces,
}

var (
	indexKeys = []string{"index", "output_index", "contentBlockIndex"}
	indexes   = []string{"0", "1", "2", "0", "1", "2", "3", "-1", "-1", "-2", "null", "true", `"1"`, `"\u0031"`, "1.0", "0.5", "1e0"}
	ids       = []string{`"a"`, `"b"`, `"z"`, `""`, `null`}
	pieces    = []string{`""`, `" "`, `"{}"`, `"{\"query\":\"z\"}"`, `"{\"query\":\"forbidden\"}"`, `"forbid"`, `"den"`, `null`, `{"query":"z"}`}
)

func mutatedTurn(r *rand.Rand, original []event) []event {
	all := slices.Clone(original)
	for i := range all {
		all[i].data = all[i].data.clone()
	}
	for range 1 + r.IntN(4) {
		i := r.IntN(len(all))
		j := r.IntN(len(all))
		e := all[i]
		switch r.IntN(14) {
		case 0:
			all = slices.Insert(slices.Delete(all, i, i+1), j, e)
		case 1:
			all = slices.Insert(all, pick(r, i, j), event{name: e.name, data: e.data.clone()})
		case 2:
			all[i].data = parse("{}")
			all[i].name = "ping"
		case 3:
			all[i].name = pick(r, "", "ping", "error", "message", "thread.run", all[j].name, strings.ToUpper(e.name))
		case 4:
			all[i].framing = r.IntN(1 << 16)
		case 5:
			mutateJSON(r, e.data, "name", "index", "output_index", "type", "arguments", "partial_json", "query", "contentBlockIndex", "input")
		case 6:
			j = pick(r, j, min(i+1, len(all)-1))
			if i != j && merge(e.data, all[j].data, pick(r, "tool_calls", "choices", "parts")) {
				all = slices.Delete(all, j, j+1)
			}
		case 7:
			renumber(r, all[pick(r, 0, i):])
		case 8:
			all = all[:max(i, j)+1]
		default:
			setOdd(r, e.data, pick(r, indexKeys, []string{"id", "item_id", "call_id", "toolUseId"},
				indexKeys, []string{"name", "arguments", "partial_json", "delta", "input"}, []string{"object", "type"},
				[]string{"incomplete", "finish_reason"}))
		}
	}
	return all
}

func (n *node) keyed(keys ...string) []place {
	return slices.DeleteFunc(n.places(keys...), func(p place) bool { return !p.hasKey(keys...) })
}

func setOdd(r *rand.Rand, data *node, keys []string) {
	if found := slices.DeleteFunc(data.keyed(keys...), func(p place) bool { return len(p.children) > 0 }); len(found) > 0 {
		p := pick(r, found...)
		p.text = pick(r, odd[gjson.Parse(p.key).Str]...)
	}
}

// merge adds one event's list to another's.
func merge(into, from *node, key string) bool {
	first := into.keyed(key)
	second := from.keyed(key)
	if len(first) == 0 || len(second) == 0 {
		return false
	}
	first[0].children = append(first[0].children, second[0].children...)
	return true
}

// renumber changes the calls' indexes alike in all the events.
func renumber(r *rand.Rand, all []event) {
	numbers := map[string]string{"0": pick(r, indexes...), "1": pick(r, indexes...), "2": pick(r, indexes...)}
	for _, e := range all {
		if found := e.data.keyed(indexKeys...); len(found) > 0 {
			if p := found[len(found)-1]; numbers[p.text] != "" {
				p.text = numbers[p.text]
			}
		}
	}
}
