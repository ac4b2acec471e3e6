package dialect

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// An item is a call among the output of the Responses API.
type item struct {
	id, name  string
	kind      string
	arguments value
	freeForm  bool
	typed     bool // to a vendor's tool that the client runs
}

// item reports false for any other output, and for calls that the vendor runs.
func (p *Proposals) item(object value) (item, bool) {
	object = object.Indexed()
	kind := p.get(object, "type").Text()
	if !strings.HasSuffix(kind, "_call") {
		return item{}, false
	}
	found := item{kind: kind, id: cmp.Or(p.get(object, "call_id").Text(), p.get(object, "id").Text()), name: p.get(object, "name").Text()}
	switch kind {
	case "function_call":
		found.arguments = p.get(object, "arguments")
	case "custom_tool_call":
		found.arguments = p.get(object, "input")
		found.freeForm = true
	case "computer_call", "local_shell_call", "shell_call", "apply_patch_call", "tool_search_call":
		found.name = BuiltinPrefix + strings.TrimSuffix(kind, "_call")
		found.typed = true
		found.arguments = p.typedArguments(object)
		return found, kind != "tool_search_call" || p.get(object, "execution").Text() == "client"
	case "video_read_call", "video_metadata_call":
		found.name = BuiltinPrefix + "video_read"
		found.typed = true
		found.arguments = ownFields(object)
		return found, p.get(object, "execution").Text() != "server"
	default: // of a tool that is newer than this list
		if p.get(object, "execution").Text() != "client" {
			return item{}, false
		}
		found.name = BuiltinPrefix + strings.TrimSuffix(kind, "_call")
		found.typed = true
		found.arguments = ownFields(object)
	}
	return found, true
}

// ownFields are the arguments of a call that has no key for them.
func ownFields(object value) value {
	var members []string
	for key, member := range object.Members() {
		if !slices.Contains([]string{"type", "id", "call_id", "status", "execution"}, key) {
			members = append(members, strictjson.Quote(key)+":"+member.Raw)
		}
	}
	return value{Raw: "{" + strings.Join(members, ",") + "}"}
}

// typedArguments are the call's action. Where it has a list of them, or more
// than one field, they stand under their own keys.
func (p *Proposals) typedArguments(object value) (lone value) {
	var members []string
	for _, key := range [...]string{"action", "actions", "operation", "arguments"} {
		if member := p.get(object, key); member.Present() {
			lone = member
			members = append(members, strconv.Quote(key)+":"+member.Raw)
		}
	}
	if len(members) > 1 || lone.IsArray() {
		return value{Raw: "{" + strings.Join(members, ",") + "}"}
	}
	return lone
}

// items reads whole calls, which in a stream repeat those that came in pieces.
func (p *Proposals) items(list value, isInteraction bool) {
	for _, object := range list.Objects() {
		found, isCall := p.item(object)
		if !isCall {
			continue
		}
		p.Format = FormatResponses
		if isInteraction {
			p.Format = FormatInteractions
		}
		if found.freeForm {
			p.propose(found.id, freeFormCall(found.name, argumentText(found.arguments)))
		} else {
			p.wholeCall(found.id, found.name, found.arguments)
		}
	}
}

func (p *Proposals) responseEvent(kind string, event value) {
	p.Format = FormatResponses
	p.label = p.label + " " + kind
	p.sawStart = p.sawStart || kind == "response.created" || kind == "response.output_item.added"
	found, isCall := p.item(p.get(event, "item"))
	isArguments := strings.HasPrefix(kind, "response.function_call_arguments.") || strings.HasPrefix(kind, "response.custom_tool_call_input.")
	isAction := strings.HasPrefix(kind, "response.shell_call_command.") || strings.HasPrefix(kind, "response.apply_patch_call_operation")
	if !isCall && !isArguments && !isAction {
		return
	}
	if p.irregular {
		p.fail(skippedPiece)
	} else if !isPlainIndex(p.get(event, "output_index")) {
		p.fail(misplacedPiece)
	}
	itemID := cmp.Or(p.get(event, "item_id").Text(), p.get(p.get(event, "item"), "id").Text())
	key := p.outputKey(p.get(event, "output_index"), itemID)
	d := p.blocks[key]
	if d == nil && !isCall && !p.sawStart { // resumed in mid-call: the item's end will bring all of it
		d = p.begin(key, "", "", value{})
		d.itemID = strings.Clone(itemID)
	}
	switch {
	case isCall && kind == "response.output_item.added":
		p.openItem(key, found).itemID = strings.Clone(itemID)
	case isCall:
		p.closeItem(key, found)
	case strings.HasSuffix(kind, ".delta"):
		p.carry(key, "", p.get(event, "delta").Text())
	case d == nil || (isAction && !d.isOpen):
		p.fail("arguments arrive for a call that is not open")
	case isAction:
		if command := p.get(event, "command"); command.Text() != "" {
			d.excerpts = append(d.excerpts, value{Raw: `{"commands":[` + command.Raw + `]}`})
		}
		if diff := p.get(event, "diff"); diff.Text() != "" {
			d.excerpts = append(d.excerpts, value{Raw: `{"diff":` + diff.Raw + `}`})
		}
	default:
		isLate := !d.isOpen
		p.extend(d, p.get(event, "name").Text(), "")
		p.give(d, argumentText(p.get(event, "arguments"))+p.get(event, "input").Text())
		if isLate {
			p.finish(key)
		}
	}
}

// outputKey refuses an event that clients would give to different calls: some
// go by its index, and some by its item's id.
func (p *Proposals) outputKey(position value, itemID string) blockKey {
	key := blockKey{FormatResponses, index(position)}
	if d := p.blocks[key]; itemID == "" || (d != nil && d.itemID == itemID) {
		return key
	}
	for other, d := range p.blocks {
		if d.itemID == itemID && d.isOpen {
			if position.Present() && p.blocks[key] != nil {
				p.fail("an event's index and its item's id name different calls")
			}
			if !position.Present() {
				return other
			}
		}
	}
	if !position.Present() && p.blocks[key] != nil && p.blocks[key].isOpen {
		key.index = -p.drafts
	}
	return key
}

func (p *Proposals) openItem(key blockKey, found item) *draft {
	var excerpts []value
	if found.typed && found.arguments.Present() { // mostly a placeholder, of any shape
		excerpts = []value{{Raw: found.arguments.Raw}}
		found.arguments = value{}
	}
	d := p.begin(key, found.id, found.name, found.arguments)
	d.itemType = strings.Clone(found.kind)
	d.freeForm = found.freeForm
	d.excerpts = excerpts
	return d
}

func (p *Proposals) closeItem(key blockKey, found item) {
	d := p.blocks[key]
	if d == nil || !d.isOpen {
		d = p.begin(key, found.id, found.name, value{})
	}
	switch {
	case d.itemType != "" && d.itemType != found.kind:
		p.fail("a call ends as another type than it began with")
	case found.typed:
		p.absorb(d, found.arguments)
	case d.itemType == "" && strings.HasSuffix(argumentText(found.arguments), d.pieces.String()):
		d.pieces.Reset()
	}
	d.id = strings.Clone(found.id)
	d.freeForm = found.freeForm
	p.extend(d, found.name, "")
	p.give(d, argumentText(found.arguments))
	p.finish(key)
}

// absorb drops what came ahead of a typed call's action and only repeats it.
// Its pieces are the text of its commands, and no JSON.
func (p *Proposals) absorb(d *draft, action value) {
	var joined strings.Builder
	texts := map[string]bool{"": true}
	for _, text := range action.Strings() {
		joined.WriteString(text)
		texts[strings.Clone(text)] = true
	}
	if !strings.Contains(joined.String(), d.pieces.String()) {
		p.fail("a call's pieces differ from the whole that follows them")
	}
	d.pieces.Reset()
	d.excerpts = slices.DeleteFunc(d.excerpts, func(excerpt value) bool {
		for _, text := range excerpt.Strings() {
			if !texts[text] {
				return false
			}
		}
		return true
	})
}
