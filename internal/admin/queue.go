package admin

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/approvals"
	"toolgate.example/toolgate/policy/decision"
)

const (
	cardsPerPage = 50
	// maxListed is the size of the largest arguments that a list shows. A larger
	// call is read, and answered, on its own page.
	maxListed = 8 << 10
)

// A queue is what surrounds a list of approvals or effects: its filters, totals and pages.
type queue struct {
	State          decision.State
	Total, All     int // with the filters, and without
	Offset         int
	First, Last    int // the places of this page's items, from 1
	Previous, Next string
	IsFiltered     bool
	Choices        []choice
}

// A choice is one filter's menu.
type choice struct {
	Label, Name string
	Options     []option
}

type option struct {
	Value, Text string
	Selected    bool
}

// A card is what a page adds to an approval or an attempt.
type card struct {
	Base    string
	Listed  bool   // it is one of a queue
	InStory bool   // it heads its own story
	Whole   bool   // its arguments are shown, so it may be answered here
	Barred  string // why this person cannot answer
	Problem string // why their answer was refused
	Typed   string
}

func newCard(desk *approvals.Desk, v *view, call decision.Subject) card {
	c := card{Base: v.Base, Listed: v.Queue != nil, Whole: v.Single || len(call.Arguments) <= maxListed}
	c.InStory = v.Section == historySection.name
	if mayAnswer, why := desk.MayAnswer(call); !mayAnswer {
		c.Barred = why
	}
	if v.Single {
		c.Typed = v.Typed
	}
	return c
}

// queueFilter reads a list's address. The first of states is the default.
func queueFilter(query url.Values, states []decision.State) approvals.Filter {
	return approvals.Filter{
		State:  cmp.Or(decision.State(query.Get("state")), states[0]),
		Caller: query.Get("caller"),
		Tool:   query.Get("tool"),
		Pack:   query.Get("pack"),
		Cursor: query.Get("cursor"),
		Limit:  cardsPerPage,
	}
}

func newQueue[T any](filter approvals.Filter, listing approvals.Listing[T], states []decision.State) *queue {
	stateChoice := choice{Label: "State", Name: "state"}
	for _, state := range states {
		stateChoice.Options = append(stateChoice.Options, option{string(state), stateName(state), state == filter.State})
	}
	return &queue{
		State:      filter.State,
		Total:      listing.Total,
		All:        listing.All,
		Offset:     listing.Offset,
		First:      listing.Offset + 1,
		Last:       listing.Offset + len(listing.Items),
		Previous:   listing.Previous,
		Next:       listing.Next,
		IsFiltered: filter.Caller != "" || filter.Tool != "" || filter.Pack != "" || filter.State != states[0],
		Choices: []choice{
			countedChoice("Caller", filter.Caller, listing.Callers),
			countedChoice("Tool", filter.Tool, listing.Tools),
			countedChoice("Pack", filter.Pack, listing.Packs),
			stateChoice,
		},
	}
}

// countedChoice offers each name with its count, and the chosen one even if nothing has it now.
func countedChoice(label, chosen string, counts []approvals.Count) choice {
	if !slices.ContainsFunc(counts, func(c approvals.Count) bool { return c.Name == chosen }) {
		counts = append(counts, approvals.Count{Name: chosen})
	}
	options := []option{{Text: "Any", Selected: chosen == ""}}
	for _, c := range counts {
		if c.Name != "" {
			options = append(options, option{c.Name, fmt.Sprintf("%s (%d)", c.Name, c.Count), c.Name == chosen})
		}
	}
	return choice{label, strings.ToLower(label), options}
}

func stateName(state decision.State) string { return strings.ReplaceAll(string(state), "_", " ") }
