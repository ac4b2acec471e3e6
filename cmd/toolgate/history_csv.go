package main

import (
	"encoding/csv"
	"os"
	"strings"
	"time"
	"unicode"
)

var csvHeader = []string{
	"time", "decision_id", "approval_id", "pack", "caller", "tool", "stage", "verdict", "code", "shadow_verdict", "effect",
	"action", "actor", "reason", "rule", "message", "arguments", "host", "path", "request_id",
}

// csvRecord is in the order of csvHeader. Findings are a line each, within their cells.
func (i *historyItem) csvRecord() []string {
	var rules []string
	for _, finding := range i.Findings {
		rules = append(rules, finding.Rule)
	}
	action := i.action()
	record := []string{
		i.Time.UTC().Format(time.RFC3339Nano), i.ID, i.ApprovalID, i.Pack, i.Caller, i.tools(),
		string(i.Stage), string(i.Verdict), string(i.Code), string(i.ShadowVerdict), string(i.Effect),
		action.Name, action.Actor, i.Reason, strings.Join(rules, "\n"), strings.Join(i.messages(), "\n"), string(i.Arguments),
		i.Host, i.Path, i.RequestID,
	}
	for n, text := range record {
		record[n] = spreadsheetText(text)
	}
	return record
}

func printHistoryAsCSV(list adminList) error {
	out := csv.NewWriter(os.Stdout)
	_ = out.Write(csvHeader) // it stays in the buffer until a page has come; Error reports a failure
	return eachPage(list, func(items []historyItem) error {
		for n := range items {
			_ = out.Write(items[n].csvRecord())
		}
		out.Flush()
		return out.Error()
	})
}

// formulaStarts make a spreadsheet read a cell as a formula. East Asian versions take the wide forms too.
const formulaStarts = "=+-@＝＋－＠"

// spreadsheetText puts an apostrophe before what could start a formula, and
// escapes control characters but line breaks. A spreadsheet that splits at
// semicolons does not see the quotes of a cell, so that a new one starts after each semicolon or line break.
func spreadsheetText(text string) string {
	var cell strings.Builder
	mayStartCell := true
	for _, c := range text {
		if mayStartCell && strings.ContainsRune(formulaStarts, c) {
			cell.WriteByte('\'')
		}
		if c == '\n' {
			cell.WriteRune(c)
		} else {
			cell.WriteString(escaped(string(c)))
		}
		isSkipped := unicode.IsSpace(c) || c == '"'
		mayStartCell = c == ';' || c == '\n' || (mayStartCell && isSkipped)
	}
	return cell.String()
}
