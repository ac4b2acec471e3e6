package gemini

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
)

// valueOverhead is charged for each value in partial arguments, since a short path can make many.
const valueOverhead = 16

var errNoOneValue = errors.New("a call's partial arguments do not add up to one value")

// pathStep matches .key, ['key'], ["key"] or [index] at the start of a JSONPath.
var pathStep = regexp.MustCompile(`^(?:\.([^.\[\]'"\\*]+)|\['([^'\\]*)'\]|\["([^"\\]*)"\]|\[(\d{1,7})\])`)

// scalarKeys are where a piece has its value, in both of protobuf's spellings.
var scalarKeys = [...][2]string{{"stringValue", "string_value"}, {"numberValue", "number_value"}, {"boolValue", "bool_value"}}

// A partialCall is one whose arguments come value by value, each with its path.
type partialCall struct {
	draft *wire.Draft // which holds the stream, and counts the bytes
	name  string
	root  partialValue
}

// isEndedBy reports whether a part starts the next call.
func (c *partialCall) isEndedBy(name string, arguments wire.Value) bool {
	return name != "" && (name != c.name || arguments.Present())
}

// partial returns a candidate's open call, and opens one if there is none.
func (r *callReader) partial(candidate int, name string) *partialCall {
	if call := r.partials[candidate]; call != nil {
		return call
	}
	if r.partials == nil {
		r.partials = map[int]*partialCall{}
	}
	call := &partialCall{draft: r.NewDraft("", candidate), name: strings.Clone(name)}
	r.Extend(call.draft, name, "")
	r.partials[candidate] = call
	return call
}

func (r *callReader) readPartialArgument(call *partialCall, piece wire.Value) {
	if r.Event.IsLoose {
		r.Fail(wire.ErrSkippedPiece)
	}
	place := r.follow(call, r.Either(piece, "jsonPath", "json_path").Text())
	given := wire.Value{Raw: "null"}
	for _, keys := range scalarKeys {
		scalar := r.Either(piece, keys[0], keys[1])
		if !scalar.Present() {
			continue
		}
		if given.Present() {
			r.Fail(errNoOneValue)
		}
		given = scalar
	}
	// The piece that ends a string is empty, and protobuf may leave its value out.
	hasNoValue := !given.Present() && r.Either(piece, "nullValue", "null_value").Raw == ""
	if place != nil && place.isText && hasNoValue {
		given.Raw = `""`
	}
	r.setValue(call, place, given, r.continues(piece))
}

// follow returns the value at a path, and makes what is missing on the way. It
// returns nil for a path that it cannot read, or that contradicts earlier ones.
func (r *callReader) follow(call *partialCall, path string) *partialValue {
	path, isRooted := strings.CutPrefix(path, "$")
	if !isRooted || path == "" {
		return nil
	}
	place := &call.root
	for depth := 0; place != nil && path != ""; depth++ {
		step := pathStep.FindStringSubmatch(path)
		if step == nil || depth == strictjson.MaxDepth {
			return nil
		}
		path = path[len(step[0]):]
		if index, err := strconv.Atoi(step[4]); err == nil {
			place = r.element(call, place, index)
		} else {
			place = r.member(call, place, step[1]+step[2]+step[3])
		}
	}
	return place
}

func (r *callReader) member(call *partialCall, object *partialValue, key string) *partialValue {
	if object.members[key] == nil {
		r.Count(call.draft, valueOverhead+len(key))
	}
	return object.member(key)
}

func (r *callReader) element(call *partialCall, list *partialValue, index int) *partialValue {
	if index == len(list.elements) {
		r.Count(call.draft, valueOverhead)
	}
	return list.element(index)
}

func (r *callReader) setValue(call *partialCall, place *partialValue, given wire.Value, continues bool) {
	if place == nil {
		r.Fail(errNoOneValue)
		return
	}
	before := place.size()
	if !place.set(given, continues) {
		r.Fail(errNoOneValue)
	}
	r.Count(call.draft, place.size()-before)
}

func (r *callReader) finishPartial(candidate int) {
	call := r.partials[candidate]
	delete(r.partials, candidate)
	r.Close(call.draft)
	r.Free(call.draft)
	joined := string(call.root.appendJSON(nil, false))
	latest := string(call.root.appendJSON(nil, true))
	r.From(wire.Origin{InPieces: true, Index: candidate})
	r.Propose("", r.CallFromText(call.name, joined))
	if latest != joined {
		r.Propose("", r.CallFromText(call.name, latest))
	}
}
