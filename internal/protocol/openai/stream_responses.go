package openai

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/protocol/wire"
)

var (
	errTwoCallsNamed = errors.New("an event's index and its item's id name different calls")
	errTypeChanged   = errors.New("a call ends as another type than it began with")
	errPiecesDiffer  = errors.New("a call's pieces differ from the whole that follows them")
)

// A responsesReader reads the Responses API, whole or streamed.
//
// A stream gives a call's arguments four times: in deltas, in their "done"
// event, in the item's "done" event, and in the completed response. Clients
// differ in which they use, so each is a reading. Equal ones are judged once.
type responsesReader struct {
	*wire.Assembler
	blocks   wire.Blocks
	calls    map[int]*outputCall // the same blocks, by output index
	sawStart bool                // of the stream, or of an item in it
}

// An outputCall is a call that comes in pieces.
type outputCall struct {
	*wire.Block
	itemID    string // which is not the id of the call
	itemType  string // empty if the stream was resumed after the item's start
	namespace string
}

// A namedItem is an item that is a call, named as the request offered it.
type namedItem struct {
	wire.OutputItem
	namespace string
	bareName  string
}

func (r *responsesReader) read(answer *wire.Answer) {
	r.readItems(answer.Member("output"))
	hasIndex := !answer.IsNested() && r.Get(answer.Object, "output_index").Present()
	if !hasIndex && !answer.MayBePiece("item", "delta") {
		return
	}
	kind := r.Get(answer.Object, "type").Text()
	if strings.HasPrefix(kind, "response.") || r.Get(answer.Object, "item").IsObject() {
		r.readEvent(kind, answer)
	}
}

// readItems reads whole calls.
func (r *responsesReader) readItems(list wire.Value) {
	for _, object := range list.Objects() {
		if item, isCall := r.readItem(object); isCall {
			r.Format = Responses{}
			r.From(wire.Origin{ID: item.ID, Object: object, Write: writeItem})
			r.proposeItem(item)
		}
	}
}

func (r *responsesReader) proposeItem(item namedItem) {
	r.ProposeItem(&item.OutputItem)
	if r.isOfferedElsewhere(&item) {
		item.Name = item.bareName
		r.ProposeItem(&item.OutputItem)
	}
}

// isOfferedElsewhere finds a call that names a namespace which did not offer its
// tool. A client that ignores namespaces runs the tool of that name in another.
func (r *responsesReader) isOfferedElsewhere(item *namedItem) bool {
	offered := r.Aliases[item.bareName]
	return item.Name != item.bareName && offered != nil && !slices.Contains(offered, item.Name)
}

// addNames gives a call the names of its item.
func (r *responsesReader) addNames(call *outputCall, item *namedItem) {
	r.Extend(call.Draft, item.Name, "")
	r.AddOtherNames(call.Draft, item.OtherNames)
	if r.isOfferedElsewhere(item) {
		r.Extend(call.Draft, item.bareName, "")
	}
}

func (r *responsesReader) readItem(object wire.Value) (namedItem, bool) {
	found, isCall := r.ReadItem(object)
	item := namedItem{OutputItem: found, bareName: found.Name}
	if isCall && !item.Builtin {
		item.namespace = r.Name(object, "namespace").Text()
		item.Name, item.OtherNames = InNamespace(item.namespace, item.bareName)
	}
	return item, isCall
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func isArgumentsEvent(kind string) bool {
	return hasAnyPrefix(kind, "response.function_call_arguments.", "response.custom_tool_call_input.")
}

func isActionEvent(kind string) bool {
	return hasAnyPrefix(kind, "response.shell_call_command.", "response.apply_patch_call_operation")
}

func (r *responsesReader) readEvent(kind string, answer *wire.Answer) {
	event := answer.Object
	r.Format = Responses{}
	r.sawStart = r.sawStart || kind == "response.created" || kind == "response.output_item.added"
	item, isCall := r.readItem(r.Get(event, "item"))
	isArguments := isArgumentsEvent(kind)
	isAction := isActionEvent(kind)
	if !isCall && !isArguments && !isAction {
		return
	}
	if r.Event.Irregular {
		r.Fail(wire.ErrSkippedPiece)
	}
	position := r.Get(event, "output_index")
	r.CheckIndex(position)
	itemID := cmp.Or(r.Get(event, "item_id").Text(), r.Get(r.Get(event, "item"), "id").Text())
	index := r.outputIndex(position, itemID)
	call := r.calls[index]
	if call == nil && !isCall && !r.sawStart { // resumed in mid-call: the item's end will bring all of it
		call = r.begin(index, &namedItem{})
		call.itemID = strings.Clone(itemID)
	}
	switch {
	case isCall && kind == "response.output_item.added":
		r.openItem(index, itemID, item)
	case isCall:
		r.closeItem(index, &item)
	case strings.HasSuffix(kind, ".delta"):
		r.blocks.Add(index, answer.Label(kind)+" "+kind, "", r.Get(event, "delta").Text())
	case call == nil || (isAction && !call.IsOpen()):
		r.Fail(wire.ErrNotOpen)
	case isAction:
		r.readActionPart(call, event)
	default:
		r.readWholeArguments(call, event)
	}
}

// outputIndex finds an event's call. It refuses an event that clients would give
// to different calls: some go by its index, and some by its item's id.
func (r *responsesReader) outputIndex(position wire.Value, itemID string) int {
	index := wire.Index(position)
	atIndex := r.calls[index]
	if itemID == "" || (atIndex != nil && atIndex.itemID == itemID) {
		return index
	}
	for otherIndex, other := range r.calls {
		if other.itemID != itemID || !other.IsOpen() {
			continue
		}
		if !position.Present() {
			return otherIndex
		}
		if atIndex != nil {
			r.Fail(errTwoCallsNamed)
		}
	}
	if !position.Present() && atIndex != nil && atIndex.IsOpen() {
		return -len(r.calls) // a place that no other call has
	}
	return index
}

func (r *responsesReader) begin(index int, item *namedItem) *outputCall {
	call := &outputCall{Block: r.blocks.Begin(index, item.ID, item.Name, item.Arguments)}
	if r.calls == nil {
		r.calls = map[int]*outputCall{}
	}
	r.calls[index] = call
	return call
}

func (r *responsesReader) openItem(index int, itemID string, item namedItem) {
	var firstAction wire.Value // mostly a placeholder, of any shape
	if item.Builtin {
		firstAction = item.Arguments
		item.Arguments = wire.Value{}
	}
	call := r.begin(index, &item)
	call.itemID = strings.Clone(itemID)
	call.itemType = strings.Clone(item.Type)
	call.namespace = strings.Clone(item.namespace)
	call.FreeForm = item.FreeForm
	r.Keep(len(itemID) + len(item.Type) + len(item.namespace))
	r.addNames(call, &item)
	if firstAction.Present() {
		r.AddExcerpt(call.Draft, firstAction.Raw)
	}
}

// readActionPart reads a whole command or diff, which comes ahead of the call's action.
func (r *responsesReader) readActionPart(call *outputCall, event wire.Value) {
	if command := r.Get(event, "command"); command.Text() != "" {
		r.AddExcerpt(call.Draft, `{"commands":[`+command.Raw+`]}`)
	}
	if diff := r.Get(event, "diff"); diff.Text() != "" {
		r.AddExcerpt(call.Draft, `{"diff":`+diff.Raw+`}`)
	}
}

// readWholeArguments reads the "done" event of the deltas, which may come after the item's own.
func (r *responsesReader) readWholeArguments(call *outputCall, event wire.Value) {
	isLate := !call.IsOpen()
	name, otherNames := InNamespace(call.namespace, r.Name(event, "name").Text())
	r.Extend(call.Draft, name, "")
	r.AddOtherNames(call.Draft, otherNames)
	r.AddWhole(call.Draft, wire.ArgumentText(r.Get(event, "arguments"))+r.Get(event, "input").Text())
	if isLate {
		r.blocks.Finish(call.Index)
	}
}

func (r *responsesReader) closeItem(index int, item *namedItem) {
	arguments := wire.ArgumentText(item.Arguments)
	call := r.calls[index]
	if call == nil || !call.IsOpen() {
		call = r.begin(index, &namedItem{})
	}
	wasResumed := call.itemType == ""
	switch {
	case !wasResumed && call.itemType != item.Type:
		r.Fail(errTypeChanged)
	case item.Builtin:
		r.dropRepeats(call, item.Arguments)
	case wasResumed && strings.HasSuffix(arguments, call.Pieces()):
		call.DropPieces()
	}
	if wasResumed { // only now is the namespace known
		call.namespace = strings.Clone(item.namespace)
		call.Names = slices.DeleteFunc(call.Names, func(name string) bool { return name == item.bareName })
	}
	call.ID = strings.Clone(item.ID)
	call.FreeForm = item.FreeForm
	r.addNames(call, item)
	r.AddWhole(call.Draft, arguments)
	r.blocks.Finish(index)
}

// dropRepeats drops what came ahead of the action of a call to a vendor's tool,
// and only repeats it. Such a call's pieces are the text of its commands, and no JSON.
func (r *responsesReader) dropRepeats(call *outputCall, action wire.Value) {
	var joined strings.Builder
	inAction := map[string]bool{"": true}
	for _, text := range action.Strings() {
		joined.WriteString(text)
		inAction[strings.Clone(text)] = true
	}
	if !strings.Contains(joined.String(), call.Pieces()) {
		r.Fail(errPiecesDiffer)
	}
	call.DropPieces()
	call.Excerpts = slices.DeleteFunc(call.Excerpts, func(excerpt string) bool {
		for _, text := range (wire.Value{Raw: excerpt}).Strings() {
			if !inAction[text] {
				return false
			}
		}
		return true
	})
}
