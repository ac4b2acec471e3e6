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

// readable replaces needless escapes, such as \u0026, by their characters. Numbers stay as written.
func readable(text []byte) []byte {
	value := jsontext.Value(text)
	_ = value.Format() // JSON with a repeated key is left as it is
	return value
}

func escapedJSON[T any](value T) (string, error) {
	text, err := marshal(value)
	return escaped(string(readable(text))), err
}

func printEscapedJSON[T any](value T) error {
	text, err := escapedJSON(value)
	if err != nil {
		return err
	}
	_, err = fmt.Println(text)
	return err
}

func printField(label, text string) {
	if text != "" {
		fmt.Printf("  %-12s %s\n", label+":", escaped(text))
	}
}

// printLines is printField for a person's text. Each further line is marked, so that none can pass for a field.
func printLines(label, text string) {
	lines := strings.Split(text, "\n")
	printField(label, lines[0])
	for _, line := range lines[1:] {
		fmt.Printf("  %11s| %s\n", "", escaped(line))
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
	if err := json.Indent(&indented, readable(arguments), "  ", "  "); err != nil {
		return // the item has no arguments
	}
	for line := range strings.SplitSeq("  arguments: "+indented.String(), "\n") {
		fmt.Println(escaped(line))
	}
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
