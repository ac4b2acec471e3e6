package dialect

import (
	"regexp"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

func (p *Proposals) candidates(list value) {
	p.Format = FormatGemini
	for position, candidate := range list.Objects() {
		if number := p.get(candidate, "index"); number.Present() {
			position = index(number)
		}
		for _, part := range p.get(p.get(candidate, "content"), "parts").Objects() {
			if call := p.reader.twin(part, "functionCall", "function_call"); call.IsObject() {
				p.functionCall(position, call.Indexed())
			}
		}
	}
}

// A partialCall is one whose arguments come value by value, each with its path.
type partialCall struct {
	name string
	root partialValue
}

func (p *Proposals) functionCall(candidate int, call value) {
	name := p.get(call, "name").Text()
	arguments := p.get(call, "args")
	pieces := p.reader.twin(call, "partialArgs", "partial_args")
	continues := p.reader.twin(call, "willContinue", "will_continue").Raw == "true"
	open := p.partials[candidate]
	if open != nil && name != "" && (name != open.name || arguments.Present()) {
		p.finishPartial(candidate)
		open = nil
	}
	if open == nil && !continues && !pieces.Present() {
		if !isBlank(p.get(call, "name"), arguments) {
			p.wholeCall("", name, arguments)
		}
		return
	}
	if open == nil {
		if p.partials == nil {
			p.partials = map[int]*partialCall{}
		}
		open = &partialCall{name: strings.Clone(name)}
		p.partials[candidate] = open
		p.open++
	}
	if !isPlaceholder(argumentText(arguments)) { // a client that knows no partialArgs takes these alone
		p.wholeCall("", open.name, arguments)
	}
	for key, member := range arguments.Members() {
		p.setPartial(open.root.member(key), member, false)
	}
	for _, piece := range pieces.Objects() {
		p.partialArgument(&open.root, piece.Indexed())
	}
	if !continues {
		p.finishPartial(candidate)
	}
}

var pathStep = regexp.MustCompile(`^(?:\.([^.\[\]'"\\*]+)|\['([^'\\]*)'\]|\["([^"\\]*)"\]|\[(\d{1,7})\])`)

func (p *Proposals) partialArgument(at *partialValue, piece value) {
	path, rooted := strings.CutPrefix(p.reader.twin(piece, "jsonPath", "json_path").Text(), "$")
	for depth := 0; at != nil && (depth == 0 || path != ""); depth++ {
		step := pathStep.FindStringSubmatch(path)
		if step == nil || !rooted || depth == strictjson.MaxDepth {
			at = nil
		} else if position, err := strconv.Atoi(step[4]); err == nil {
			at = at.element(position)
			path = path[len(step[0]):]
		} else {
			at = at.member(step[1] + step[2] + step[3])
			path = path[len(step[0]):]
		}
	}
	given := value{Raw: "null"}
	for _, keys := range [...][2]string{{"stringValue", "string_value"}, {"numberValue", "number_value"}, {"boolValue", "bool_value"}} {
		if scalar := p.reader.twin(piece, keys[0], keys[1]); scalar.Present() {
			if given.Present() {
				at = nil
			}
			given = scalar
		}
	}
	// The piece that ends a string is empty, and protobuf may leave its value out.
	if at != nil && at.isText && !given.Present() && p.reader.twin(piece, "nullValue", "null_value").Raw == "" {
		given.Raw = `""`
	}
	p.setPartial(at, given, p.reader.twin(piece, "willContinue", "will_continue").Raw == "true")
}

func (p *Proposals) setPartial(at *partialValue, given value, continues bool) {
	if at == nil || !at.set(given, continues) {
		p.fail("a call's partial arguments do not add up to one value")
	}
}

func (p *Proposals) finishPartial(candidate int) {
	call := p.partials[candidate]
	delete(p.partials, candidate)
	p.open--
	joined := string(call.root.appendJSON(nil, false))
	latest := string(call.root.appendJSON(nil, true))
	p.propose("", p.reader.callFromJSON(call.name, joined))
	if latest != joined {
		p.propose("", p.reader.callFromJSON(call.name, latest))
	}
}
