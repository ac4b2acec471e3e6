package stdio

import (
	"bufio"
	"bytes"
	"encoding/json"
	"reflect"
	"testing"
	"testing/iotest"
)

func readAllLines(reader *lineReader) (lines []*line) {
	for found, ok := reader.next(); ok; found, ok = reader.next() {
		lines = append(lines, found)
	}
	return lines
}

// FuzzLines holds the framing to this: what is passed on is one line to any
// reader, and the same JSON that was judged.
func FuzzLines(f *testing.F) {
	const limit = 200
	f.Add([]byte(call("1", "read", "{}") + "\r\n\n" + result(`"a"`, "{}")))
	f.Add([]byte(byteOrderMark + "[" + ask("1", "ping") + ",\r" + ask("2", "ping") + "]\nbanner\n{\"id\":3,\n"))
	f.Add([]byte(result("1", `{"text":"`+string(bytes.Repeat([]byte(`\"`), limit))+`"}`) + "\n" + ask("2", "ping")))
	f.Fuzz(func(t *testing.T, input []byte) {
		lines := readAllLines(newLineReader(bytes.NewReader(input), limit))
		trickled := readAllLines(newLineReader(iotest.OneByteReader(bytes.NewReader(input)), limit))
		if !reflect.DeepEqual(lines, trickled) {
			t.Fatal("the lines depend on how the bytes arrive")
		}
		// A small buffer sends long lines the way that those over 64 KiB go.
		skipping := readAllLines(&lineReader{in: bufio.NewReaderSize(bytes.NewReader(input), 16), limit: limit})
		for _, l := range append(lines, skipping...) {
			if len(l.text) > limit {
				t.Fatalf("a line of %d bytes is kept", len(l.text))
			}
			if !l.isOversize && !l.isBroken {
				wantSameOnOneLine(t, l.text)
			}
		}
	})
}

func wantSameOnOneLine(t *testing.T, text []byte) {
	t.Helper()
	sent := asLine(text)
	if bytes.IndexAny(sent, "\r\n") != len(sent)-1 {
		t.Fatalf("%q is not one line", sent)
	}
	var judged, passed bytes.Buffer
	if json.Compact(&judged, text) != nil {
		return // The engine refuses it.
	}
	if err := json.Compact(&passed, sent); err != nil || judged.String() != passed.String() {
		t.Fatalf("%q is sent as %q", text, sent)
	}
}
