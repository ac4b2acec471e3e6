package tool

import (
	"slices"

	"toolgate.example/toolgate/internal/strictjson"
)

// A Conversation is the history in a request to a model. It shares memory with the body.
type Conversation struct {
	Entries []Entry // oldest first
	// MayGrow says that the vendor may run a tool while the model answers, and so add to it.
	MayGrow bool
}

// A Conversant reads a request's conversation, the first time that a rule asks for it.
type Conversant interface {
	Conversation() *Conversation
}

// An EntryKind says who or what an [Entry] comes from.
type EntryKind int

// The kinds of entries. The zero kind is trusted by no rule.
const (
	EntryUntrusted EntryKind = iota // an attachment, a result of no known call, or what is not recognised
	EntryUnseen                     // history that the model has, and the request does not show
	EntrySystem                     // a system or developer message
	EntryUser                       // the user's own words, never a result
	EntryModel                      // the model's words
	EntryCall                       // a call that the model made
	EntryResult                     // the result of an earlier EntryCall, which the client ran
)

// An Entry is one message, call or result of a [Conversation].
type Entry struct {
	Kind EntryKind
	// Texts are the parts of a message or a result. An untrusted entry has what could be read of it.
	Texts []Text
	// Call is the call itself, or the one that a result answers. An untrusted
	// entry has one if it comes from a tool that the vendor ran.
	Call *PastCall
	// Origin names an untrusted or unseen entry, as in "an attachment". It quotes nothing of the body.
	Origin string
}

// A PastCall is a call in a conversation.
type PastCall struct {
	ID         string
	Name       string
	OtherNames []string // as for a [Tool]
	Arguments  Text
	// Answered says that the conversation has its result, and Failed that this is marked as an error.
	Answered, Failed bool
}

// OK reports whether the call has a result that is no error.
func (c *PastCall) OK() bool { return c.Answered && !c.Failed }

// A Text is a JSON value in the body, decoded only when it is wanted: a string, or structured data.
type Text struct{ strictjson.Value }

// String is the content of a string, and the JSON of any other value. It may share memory with the body.
func (t Text) String() string {
	if t.IsString() {
		return t.Text()
	}
	return t.Raw
}

// A Digest is what a rule needs of a conversation to judge the model's
// answer. It shares no memory with the body, and is never logged or recorded.
type Digest interface {
	// Size is about how many bytes it holds.
	Size() int
}

// A Keep asks that a digest be kept while the model answers.
type Keep struct {
	// Source refuses the request where nothing can be kept.
	Source Source
	Key    string // unique within the pack
	Digest Digest
	// Optional says that no call is expected to need it. Where nothing can be
	// kept the request passes, and its answer is judged as that of an unseen turn.
	Optional bool
	// IsBaseline keeps a baseline's keys apart from the matching pack's.
	IsBaseline bool
}

// Conversation is that of a request to a model. It is nil at any other stage, and in a recording.
func (in *Input) Conversation() *Conversation {
	if in.Conversant == nil {
		return nil
	}
	return in.Conversant.Conversation()
}

// Digest returns what was kept of the request under a key, or nil.
func (in *Input) Digest(key string) Digest {
	i := slices.IndexFunc(in.Kept, func(kept Keep) bool { return kept.Key == key && kept.IsBaseline == in.IsBaseline })
	if i < 0 {
		return nil
	}
	return in.Kept[i].Digest
}
