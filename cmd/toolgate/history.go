package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"toolgate.example/toolgate/policy/decision"
)

// historyPageSize is the most that the API gives at once.
const historyPageSize = 1000

type historyCommand struct {
	adminFlags
	listFilter
	ID      string `arg:"" optional:"" help:"A decision's or an approval's id, for all that happened under it."`
	Store   string `placeholder:"FILE|URL" help:"Read this file or postgres:// URL, and ask no server. By default, the store of your own run and stdio."`
	Verdict string `env:"-" placeholder:"VERDICT" help:"Only allow, block, pending or replay."`
	Code    string `env:"-" placeholder:"CODE" help:"Only decisions with this code."`
	Rule    string `env:"-" placeholder:"FILE:LINE" help:"Only what this rule stopped, or would have."`
	Shadow  bool   `env:"-" help:"Only what a rule in shadow would have stopped."`
	Since   string `env:"-" placeholder:"TIME" help:"From this time or date in UTC, or this long ago, such as 24h or 7d."`
	Until   string `env:"-" placeholder:"TIME" help:"Up to this time, or to the end of this date."`
	Limit   uint32 `env:"-" placeholder:"N" help:"Stop after the newest N."`
	CSV     bool   `env:"-" name:"csv" help:"Print CSV, for a spreadsheet."`
}

func (c *historyCommand) Run() error {
	if c.JSON && c.CSV {
		return errors.New("give --json or --csv, and not both")
	}
	if err := c.chooseSource(); err != nil {
		return err
	}
	list, err := c.list()
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printListAsJSON[json.RawMessage](list)
	case c.CSV:
		return printHistoryAsCSV(list)
	case c.ID != "":
		return eachPage(list, printStory)
	default:
		return printHistoryAsTable(list)
	}
}

func (c *historyCommand) list() (adminList, error) {
	c.onlyReadsHistory = true
	list := adminList{flags: &c.adminFlags, path: "history", query: c.query(), most: int(c.Limit)}
	setGiven(list.query, "verdict", c.Verdict)
	setGiven(list.query, "code", c.Code)
	setGiven(list.query, "rule", c.Rule)
	setGiven(list.query, "since", c.Since)
	setGiven(list.query, "until", c.Until)
	if c.Shadow {
		list.query.Set("shadow", "true")
	}
	if c.ID == "" {
		list.query.Set("limit", strconv.Itoa(min(cmp.Or(list.most, historyPageSize), historyPageSize)))
		return list, nil
	}
	if len(list.query) > 0 || c.Limit > 0 {
		return list, errors.New("an id gives its whole story; leave out the id, or the filters")
	}
	list.path += "/" + url.PathEscape(c.ID)
	return list, nil
}

// A historyItem is one item of the API's.
type historyItem struct {
	decision.Observation
	Arguments json.RawMessage `json:"arguments"`
	Reason    string          `json:"reason"`
	Gap       *historyGap     `json:"gap"`
}

// A historyGap stands for items that were lost.
type historyGap struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	Lost int       `json:"lost"` // zero if a crash has left that unknown
}

func (i *historyItem) action() decision.Action {
	if i.Action == nil {
		return decision.Action{}
	}
	return *i.Action
}

// tools leaves out of an offer or a listing those that no rule objects to.
func (i *historyItem) tools() string {
	var names []string
	for _, call := range i.Calls {
		names = append(names, call.Name)
	}
	if len(names) == 0 {
		for _, finding := range i.Findings {
			names = append(names, finding.Tool)
		}
		names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	}
	if len(names) == 0 {
		names = i.Details.RequestedTools
	}
	return strings.Join(slices.Compact(names), ", ")
}

// messages are those of the findings, or what a gap has lost.
func (i *historyItem) messages() []string {
	if gap := i.Gap; gap != nil {
		lost := "items may be"
		if gap.Lost > 0 {
			lost = strconv.Itoa(gap.Lost) + " items are"
		}
		return []string{lost + " missing from " + timestamp(gap.From) + " to " + timestamp(gap.To)}
	}
	var messages []string
	for _, finding := range i.Findings {
		messages = append(messages, finding.Message)
	}
	return messages
}
