package wire

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
)

var (
	errIndexReused       = errors.New("a call's index is used again before its arguments are whole")
	errIndexReusedHosted = errors.New("a call's index is used again, for one that the vendor runs")
)

// Blocks assembles the calls of a format that opens and closes each one with an
// event, and numbers them.
type Blocks struct {
	assembler *Assembler
	byIndex   map[int]*Block
}

// A Block is one call in [Blocks].
type Block struct {
	*Draft
	// Hosted says that the vendor runs it, so its pieces need no look.
	Hosted bool

	label string // of the events that brought its pieces

	// What is remembered of its arguments once it is finished.
	hadWhole  bool
	hadPieces bool // other than a placeholder
	wasBroken bool
}

// NewBlocks returns Blocks that hold none yet.
func NewBlocks(assembler *Assembler) Blocks { return Blocks{assembler: assembler} }

// At returns the latest block with an index, or nil.
func (b *Blocks) At(index int) *Block { return b.byIndex[index] }

// HadPieces reports whether a finished block got more than a placeholder in pieces.
func (b *Block) HadPieces() bool { return b.hadPieces }

// Begin opens a call, and finishes an earlier one with its index. The arguments
// may be whole already, or only a placeholder.
func (b *Blocks) Begin(index int, id, name string, arguments Value) *Block {
	a := b.assembler
	b.Finish(index)
	block := &Block{Draft: a.NewDraft(id, index)}
	// A client that goes by the index gives the new pieces to the earlier call.
	switch earlier := b.At(index); {
	case earlier == nil || earlier.Hosted || earlier.hadWhole:
	case !earlier.hadPieces:
		block.Names = slices.Clone(earlier.Names)
		block.OtherNames = slices.Clone(earlier.OtherNames)
	case earlier.wasBroken:
		a.Fail(errIndexReused)
	}
	b.set(block)
	a.Extend(block.Draft, name, "")
	if text := ArgumentText(arguments); !IsPlaceholder(text) {
		a.AddWhole(block.Draft, text)
		block.Opening = block.wholes[0]
	}
	return block
}

// BeginHosted marks a call that the vendor runs.
func (b *Blocks) BeginHosted(index int) {
	switch earlier := b.At(index); {
	case earlier == nil:
		b.set(&Block{Draft: b.assembler.NewDraft("", index), Hosted: true})
	case !earlier.Hosted:
		b.assembler.Fail(errIndexReusedHosted)
	}
}

func (b *Blocks) set(block *Block) {
	if b.byIndex == nil {
		b.byIndex = map[int]*Block{}
	}
	b.byIndex[block.Index] = block
}

// Add gives a call a name, a piece of its arguments, or both. label is from [Answer.Label].
func (b *Blocks) Add(index int, label, name, piece string) {
	a := b.assembler
	block := b.At(index)
	isHosted := block != nil && block.Hosted
	isEmpty := name == "" && piece == ""
	if isHosted || isEmpty {
		return
	}
	if block == nil || !block.IsOpen() {
		a.Fail(ErrNotOpen)
		return
	}
	if piece != "" {
		a.checkLabel(&block.label, label)
	}
	a.Extend(block.Draft, name, piece)
}

// Finish proposes the call with an index, if it is open.
func (b *Blocks) Finish(index int) {
	a := b.assembler
	block := b.At(index)
	if block == nil || !a.Close(block.Draft) {
		return
	}
	a.From(Origin{ID: block.ID, InPieces: true, Index: index})
	a.proposeReadings(cmp.Or(block.ID, strconv.Itoa(index)), block.Draft)
	block.hadWhole = len(block.wholes) > 0
	block.hadPieces = !IsPlaceholder(block.Pieces())
	block.wasBroken = block.hadPieces && !block.hadWhole && !json.Valid([]byte(block.Pieces()))
	a.Free(block.Draft)
}

// FinishAll proposes every call that is open.
func (b *Blocks) FinishAll() {
	if len(b.byIndex) == 0 {
		return
	}
	for _, index := range slices.Sorted(maps.Keys(b.byIndex)) {
		b.Finish(index)
	}
}

// Withhold forgets an open call, and has the present event dropped with all
// that is held. The caller has made sure that this is nothing but the call.
func (b *Blocks) Withhold(block *Block) {
	a := b.assembler
	a.Close(block.Draft)
	a.Free(block.Draft)
	delete(b.byIndex, block.Index)
	a.Event.Withheld = true
}
