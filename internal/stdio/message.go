package stdio

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"toolgate.example/toolgate/internal/strictjson"
)

// A line is one message or one batch, read only as far as is needed to tie
// answers to requests. The engine reads the rest.
type line struct {
	text     []byte // nil if it is oversize
	messages []message
	isBatch  bool

	// If either is set, the messages have only their ids and methods, and may not be passed on.
	isOversize bool
	isBroken   bool // it is not JSON
}

// A message is one JSON-RPC request, notification or answer.
type message struct {
	text    string
	id      string // as JSON; empty if it is absent or null
	method  string
	cancels string // the id that a cancellation names

	hasVersion bool
	hasResult  bool
	hasError   bool
	// isAmbiguous says that parsers could find different ids or members in it.
	isAmbiguous bool
}

func parseLine(text []byte) *line {
	root, err := strictjson.ParseLenient(string(text))
	if err != nil {
		l := skim(text).line()
		l.text = text
		l.isBroken = true
		return l
	}
	l := readMessages(root)
	l.text = text
	return l
}

func oversizeLine(skimmed *skimmer) *line {
	l := skimmed.line()
	l.isOversize = true
	return l
}

func (s *skimmer) line() *line {
	root, err := strictjson.ParseLenient(string(s.skeleton))
	if err != nil {
		return &line{}
	}
	return readMessages(root)
}

func readMessages(root strictjson.Value) *line {
	l := &line{isBatch: root.IsArray()}
	for _, object := range root.Objects() {
		l.messages = append(l.messages, readMessage(object))
	}
	return l
}

// readMessage takes a key in any letter case, as some parsers do.
func readMessage(object strictjson.Value) message {
	m := message{text: object.Raw}
	var params strictjson.Value
	ids := 0
	for key, value := range object.Members() {
		switch {
		case strings.ContainsFunc(key, isOdd):
			m.isAmbiguous = true
		case strictjson.SameKey(key, "id"):
			ids++
			if value.Present() {
				m.id = strings.Clone(value.Raw)
			}
		case strictjson.SameKey(key, "method"):
			m.method = strings.Clone(value.Text())
		case strictjson.SameKey(key, "params"):
			params = value
		case strictjson.SameKey(key, "jsonrpc"):
			m.hasVersion = true
		case strictjson.SameKey(key, "result"):
			m.hasResult = m.hasResult || value.Present()
		case strictjson.SameKey(key, "error"):
			m.hasError = m.hasError || value.Present()
		}
	}
	m.isAmbiguous = m.isAmbiguous || ids > 1
	if m.method == "notifications/cancelled" {
		cancelled, _ := params.Get("requestId") // the engine refuses a key that comes twice
		m.cancels = cancelled.Raw
	}
	return m
}

// isOdd finds the characters that a forgiving decoder drops.
func isOdd(c rune) bool { return c == utf8.RuneError || unicode.IsControl(c) }

// isRequest reports whether m waits for an answer.
func (m *message) isRequest() bool { return m.method != "" && m.id != "" }

// isAnswer reports whether any client could take m for an answer.
func (m *message) isAnswer() bool { return m.method == "" || m.hasResult || m.hasError }

// exactID is the same for two spellings of one id.
func exactID(id string) string {
	if value := (strictjson.Value{Raw: id}); value.IsString() {
		return `"` + value.Text()
	}
	return id
}

// looseID is the same for two ids that a client could match: some turn "1" and 1.0 into 1.
func looseID(id string) string {
	text := strings.TrimPrefix(exactID(id), `"`)
	if number, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
		return strconv.FormatFloat(number, 'g', -1, 64)
	}
	return text
}

// joinMessages is the line for some messages.
func joinMessages(texts []string, isBatch bool) []byte {
	if isBatch {
		return []byte("[" + strings.Join(texts, ",") + "]")
	}
	return []byte(texts[0])
}
