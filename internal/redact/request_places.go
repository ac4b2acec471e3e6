package redact

import (
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// A zone is a part of a request in which keys have the same meanings.
type zone int

const (
	inRequest zone = iota // the request's own members
	inSetup               // tools, and servers that the vendor connects to
	inSource              // the same for a data source, whose "parameters" are no schema
	inTurn                // messages and their blocks
	inOutput              // what a tool gave: blocks, or JSON of its own
	inResult              // a block of a tool's result, which may hold media
	inData                // JSON of a tool's own, in which no key means anything
	inCredential
)

// deepestBlock is a depth below which no API has blocks, so all is text.
const deepestBlock = 24

// A classifier tells the texts of one request from what must reach the vendor unchanged.
type classifier struct {
	blocks [deepestBlock]block // by depth, the last that was asked about
}

// A block is what an object's members say of it.
type block struct {
	isRead       bool
	start        int
	kind, role   string
	isSigned     bool
	isThought    bool
	hasMediaType bool
}

// keeps reports whether a string is signed or encrypted, a file, an id, or a
// credential that the vendor is given to use. Each counts only where an API has
// it, and only in its shape: a tool cannot hide a text by naming it "signature".
func (c *classifier) keeps(place *strictjson.Place) bool {
	if len(place.Levels) > deepestBlock {
		return false
	}
	var at member
	next := inRequest
	for depth, level := range place.Levels {
		if level.Index >= 0 {
			continue
		}
		at = member{classifier: c, place: place, depth: depth, zone: next, key: level.Key, parentKey: at.key}
		if at.zone == inOutput {
			at.zone = at.zoneOfOutput()
		}
		next = at.inside()
	}
	if place.IsKey {
		return at.zone == inCredential
	}
	if place.IsNumber { // elsewhere it is a setting or a schema's bound, which must stay a number
		return next != inData || rankOf(place) == preamble
	}
	return next == inCredential || at.isKept()
}

// A member is one step on the way to a string.
type member struct {
	classifier     *classifier
	place          *strictjson.Place
	depth          int
	zone           zone // of its object
	key, parentKey string
}

// block describes the member's object, which is read once however many members it has.
func (m *member) block() *block {
	b := &m.classifier.blocks[m.depth]
	start := m.place.Levels[m.depth].Start
	if b.isRead && b.start == start {
		return b
	}
	*b = block{isRead: true, start: start}
	for key, value := range m.place.Container(m.depth).Members() {
		switch key {
		case "type":
			b.kind = value.Text()
		case "role":
			b.role = value.Text()
		case "thought":
			b.isThought = value.Raw == "true"
		case "signature", "thoughtSignature", "thought_signature":
			b.isSigned = value.Text() != ""
		case "media_type", "mime_type", "mimeType":
			b.hasMediaType = true
		}
	}
	return b
}

// inside returns the zone of the member's value.
func (m *member) inside() zone {
	switch m.zone {
	case inRequest:
		return m.insideRequest()
	case inSetup, inSource:
		return m.insideSetup()
	case inTurn:
		return m.insideTurn()
	case inResult:
		if dataKeys[m.key] {
			return inData
		}
	default:
	}
	return m.zone
}

func (m *member) insideRequest() zone {
	switch {
	case envelopeKeys[m.key]:
		return inRequest
	case isCredential(m.key):
		return inCredential
	case m.key == "data_sources" || m.key == "dataSources":
		return inSource
	case setupKeys[m.key]:
		return inSetup
	case m.key == "input":
		return inTurn
	}
	return m.insideTurn()
}

func (m *member) insideSetup() zone {
	switch {
	case isCredential(m.key), connectionKeys[m.key]:
		return inCredential
	case schemaKeys[m.key] && m.zone == inSetup:
		return inData
	}
	return m.zone
}

func (m *member) insideTurn() zone {
	switch {
	case dataKeys[m.key]:
		return inData
	case m.key == "tools" && m.block().kind == "additional_tools":
		return inSetup
	case outputKeys[m.key] && m.isOfResult():
		return inOutput
	}
	return inTurn
}

// zoneOfOutput tells a block from a tool's own JSON.
func (m *member) zoneOfOutput() zone {
	if m.block().kind != "" || mediaBlockKeys[m.key] {
		return inResult
	}
	return inData
}

// isOfResult reports whether the member's object is a tool's result.
func (m *member) isOfResult() bool {
	b := m.block()
	isTyped := strings.HasSuffix(b.kind, "_result") || strings.HasSuffix(b.kind, "_output") || strings.HasSuffix(b.kind, "_call")
	return isTyped || b.role == "tool" || b.role == "function" || m.parentKey == "toolResult" || m.parentKey == "tool_outputs"
}

// isKept judges the member that holds the string, by itself or in a list.
func (m *member) isKept() bool {
	switch m.zone {
	case inRequest:
		return m.isID() || m.isMedia() || (requestIDKeys[m.key] && isWord(m.place.Text()))
	case inSetup, inSource:
		return m.isID() || m.isMedia()
	case inTurn:
		return m.isID() || m.isMedia() || m.isSealed() || m.isSignedText()
	case inResult:
		// Only a tool that the vendor runs has a ciphertext in its result.
		isVendors := strings.HasPrefix(m.key, "encrypted_") && strings.HasSuffix(m.block().kind, "_result")
		return m.isMedia() || (isVendors && m.isSealed())
	default:
		return false
	}
}

func (m *member) isID() bool { return isIDKey(m.key) && isWord(m.place.Text()) }

func (m *member) isSealed() bool {
	isCiphertext := m.key == "data" && (m.block().kind == "redacted_thinking" || m.block().kind == "reasoning.encrypted")
	return (sealedKeys[m.key] || isCiphertext) && isWord(m.place.Text())
}

// isSignedText reports whether the string is a model's reasoning, which the signature beside it covers.
func (m *member) isSignedText() bool {
	if m.key != "thinking" && m.key != "text" {
		return false
	}
	b := m.block()
	isReasoning := b.isThought || b.kind == "thinking" || b.kind == "reasoning.text" || m.parentKey == "reasoningText"
	return isReasoning && b.isSigned
}

// isMedia reports whether the string is an image or a file, or the address at which the vendor fetches one.
func (m *member) isMedia() bool {
	isLink := linkKeys[m.key] || (m.key == "url" && (linkKeys[m.parentKey] || m.parentKey == "source"))
	if isLink && isAddress(m.place.Text()) {
		return true
	}
	var isFile bool
	switch m.key {
	case "data":
		b := m.block()
		isFile = b.kind == "base64" || m.parentKey == "input_audio" || (b.hasMediaType && b.kind != "text")
	case "bytes":
		isFile = m.parentKey == "source"
	case "result":
		isFile = m.block().kind == "image_generation_call"
	default:
		isFile = base64Keys[m.key] && m.zone != inResult
	}
	return isFile && isBase64(m.place.Text())
}
