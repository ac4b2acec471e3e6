package packfile

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"toolgate.example/toolgate/internal/strictjson"
)

// parse reads JSON or YAML. It returns nil, and records why, if there is no value to decode.
func (f *File) parse(data []byte) *Node {
	top := Position{f.Path, 1, 1}
	data, _, err := transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	if err != nil {
		f.Errorf(top, "save the file as UTF-8: %v", err)
		return nil
	}
	// YAML's parser refuses some JSON, such as an emoji written as two escapes.
	if value, err := strictjson.Parse(data); err == nil {
		reader := jsonReader{file: f, data: data, at: top}
		return reader.node(value)
	}
	return f.parseYAML(data)
}

func (f *File) parseYAML(data []byte) *Node {
	var root *Node
	reader := yamlReader{file: f}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			f.syntaxError(data, err)
			return nil
		}
		next := reader.node(document.Content[0], 0, false)
		switch {
		case reader.pastLimit:
			return nil
		case next.kind == null:
			// An empty document, such as one after a final "---".
		case root != nil:
			f.Errorf(next.Position, "this is a second YAML document; give it a file of its own")
		default:
			root = next
		}
	}
	f.Empty = root == nil
	if f.Empty {
		f.Errorf(Position{f.Path, 1, 1}, "the file is empty")
	}
	return root
}

func (f *File) syntaxError(data []byte, err error) {
	at := Position{f.Path, 1, 1}
	message := err.Error()
	if cause, ok := errors.AsType[*yaml.LoadError](err); ok {
		at.Line = cause.Mark.Line
		at.Column = max(cause.Mark.Column, 1)
		message = cause.Message
		if cause.Mark.Line == 0 { // the bytes are not text, and only their offset is known
			before := data[:min(cause.Mark.Index, len(data))]
			at.Line = 1 + bytes.Count(before, []byte("\n"))
			message += "; save the file as UTF-8"
		}
		if lines := bytes.Split(data, []byte("\n")); at.Line <= len(lines) {
			message += syntaxHint(message, lines[at.Line-1], data)
		}
	}
	f.Errorf(at, "not valid YAML: %s", message)
}

// syntaxHint gives the cure for a common mistake, to follow the parser's message.
func syntaxHint(message string, line, file []byte) string {
	indent := len(line) - len(bytes.TrimLeft(line, " \t"))
	switch {
	case strings.Contains(message, "escape character"):
		return "; put a value that has a backslash in single quotes"
	case bytes.ContainsRune(line[:indent], '\t'):
		return "; indent with spaces, not tabs"
	case bytes.Contains(line, []byte(" *")) || bytes.Contains(line, []byte("[*")):
		return `; a value that starts with * needs quotes`
	case bytes.HasPrefix(line, []byte("```")):
		return "; remove the Markdown fence"
	case bytes.ContainsRune(file, '\u00A0'):
		return "; the file has non-breaking spaces, so replace them with plain ones"
	default:
		return ""
	}
}
