package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate.example/toolgate/internal/admin"
	"toolgate.example/toolgate/policy/decision"
)

// escaped writes what is invisible as JSON does, so that a line of JSON keeps its meaning.
func escaped(text string) string {
	var shown strings.Builder
	for _, c := range text {
		if !admin.Invisible(c) {
			shown.WriteRune(c)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, c) {
			fmt.Fprintf(&shown, `\u%04x`, unit)
		}
	}
	return shown.String()
}

// readable spells out needless escapes, such as \u0026. Numbers stay as written.
func readable(text []byte) []byte {
	_ = (*jsontext.Value)(&text).Format() // what has no single reading is left as it is
	return text
}

func printEscapedJSON[T any](value T) error {
	text, err := marshal(value)
	if err == nil {
		_, err = fmt.Println(escaped(string(readable(text))))
	}
	return err
}

func printField(label, text string) {
	if text != "" {
		fmt.Printf("  %-12s %s\n", label+":", escaped(text))
	}
}

func printSubject(s decision.Subject) {
	printField("tool", s.Tool)
	printField("caller", cmp.Or(s.Caller, "(anonymous)"))
	printField("pack", s.Pack)
	printField("method", s.Method)
	printField("address", s.Host+s.Path)
}

func printArguments(arguments json.RawMessage) {
	var indented bytes.Buffer
	if json.Indent(&indented, readable(arguments), "  ", "  ") != nil {
		return // there are none: the rest was valid when it was decoded
	}
	for line := range strings.SplitSeq("  arguments: "+indented.String(), "\n") {
		fmt.Println(escaped(line))
	}
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
