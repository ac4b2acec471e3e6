package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"unicode"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// printDecision writes a decision for a person.
func printDecision(out io.Writer, d *decision.Decision) {
	headline := string(d.Verdict)
	if d.ShadowVerdict != "" {
		headline += fmt.Sprintf(" (shadow: %s, %s)", d.ShadowVerdict, d.Code)
	} else if d.Code != "" {
		headline += ": " + string(d.Code)
	}
	fmt.Fprintln(out, colourOf(d).paint(headline))
	for _, finding := range d.Findings {
		fmt.Fprintln(out, " ", findingLine(&finding))
	}
	for _, edit := range d.Edits {
		fmt.Fprintln(out, " ", findingLine(&decision.Finding{Rule: edit.Rule, Message: "edits " + edit.Path, Shadow: edit.Shadow}))
	}
	printNames(out, "tools", d.Details.RequestedTools)
	printNames(out, "undeclared", d.Details.UndeclaredTools)
	printNames(out, "hidden", d.Details.HiddenTools)
}

func findingLine(finding *decision.Finding) string {
	line := finding.Message
	if finding.Path != "" && !strings.Contains(line, finding.Path) {
		line += " (at " + finding.Path + ")"
	}
	if finding.Pack != "" {
		line += " [pack " + finding.Pack + "]"
	}
	if finding.Waived != nil {
		line += " [waived by " + finding.Waived.Rule + "]"
	} else if finding.Shadow {
		line += " [shadow]"
	}
	if finding.Rule == "" {
		return printable(line)
	}
	return dim.paint(printable(finding.Rule)+":") + " " + printable(line)
}

func printNames(out io.Writer, label string, names []string) {
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = printable(tool.Display(name))
	}
	if len(shown) > 0 {
		fmt.Fprintf(out, "  %s: %s\n", label, strings.Join(shown, ", "))
	}
}

// printable escapes control characters, so that a request's text cannot steer the terminal.
func printable(text string) string {
	var shown strings.Builder
	for _, c := range text {
		if unicode.IsPrint(c) {
			shown.WriteRune(c)
		} else {
			fmt.Fprintf(&shown, `\u%04x`, c)
		}
	}
	return shown.String()
}

// marshal leaves <, > and & as they were written.
func marshal[T any](value T) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

func printJSON[T any](value T) error {
	text, err := marshal(value)
	if err != nil {
		return err
	}
	_, err = fmt.Printf("%s\n", text)
	return err
}
