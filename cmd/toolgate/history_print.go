package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"toolgate.example/toolgate/policy/decision"
)

// maxCell is the most characters of a caller or a tool in the table.
const maxCell = 40

// outcome says in a few words what happened.
func (i *historyItem) outcome() string {
	words := []string{string(i.Verdict), string(i.Code)}
	switch {
	case i.Gap != nil:
		return i.messages()[0]
	case i.Action != nil:
		words = []string{i.Action.Name, string(i.Effect), "by", i.Action.Actor}
	case i.ShadowVerdict != "":
		words = []string{string(i.Verdict), "(shadow:", string(i.ShadowVerdict), string(i.Code) + ")"}
	case i.Stage == decision.StageResult:
		words = append(words, string(i.Effect))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// printHistoryAsTable aligns each page by itself, so that the first lines come at once.
func printHistoryAsTable(list adminList) error {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	isEmpty := true
	err := eachPage(list, func(items []historyItem) error {
		for _, item := range items {
			if isEmpty {
				fmt.Fprintln(table, "TIME\tCALLER\tTOOL\tSTAGE\tOUTCOME\tID")
				isEmpty = false
			}
			cells := []string{timestamp(item.Time), cell(item.Caller), cell(item.tools()), cell(string(item.Stage)), escaped(item.outcome()), escaped(cmp.Or(item.ID, item.ApprovalID))}
			fmt.Fprintln(table, strings.Join(cells, "\t"))
		}
		return table.Flush()
	})
	if err == nil && isEmpty {
		fmt.Println("nothing in the history matches; read from", escaped(list.flags.historySource()))
	}
	return err
}

func cell(text string) string {
	shown := []rune(escaped(cmp.Or(text, "-")))
	if len(shown) > maxCell {
		return string(shown[:maxCell-1]) + "…"
	}
	return string(shown)
}

// printStory shows the arguments once, though most of a story's items have them.
func printStory(items []historyItem) error {
	var shownArguments string
	for n, item := range items {
		if n > 0 {
			fmt.Println()
		}
		fmt.Println(escaped(timestamp(item.Time) + " " + string(item.Stage) + ": " + item.outcome()))
		printField("tool", item.tools())
		printField("caller", item.Caller)
		printField("pack", item.Pack)
		printField("address", item.Host+item.Path)
		printField("decision", item.ID)
		printField("approval", item.ApprovalID)
		for _, finding := range item.Findings {
			printLines("finding", finding.Message)
			printField("rule", finding.Rule)
			printField("of pack", finding.Pack)
		}
		printLines("reason", item.Reason)
		if len(item.Arguments) > 0 && string(item.Arguments) != shownArguments {
			printArguments(item.Arguments)
			shownArguments = string(item.Arguments)
		}
	}
	return nil
}
