package history

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"
)

// The lengths of time that rows are counted by.
const (
	shortStep = 5 * time.Minute
	day       = 24 * time.Hour
)

var steps = []time.Duration{shortStep, time.Hour, day}

const (
	// shortStepsKept is for how long the counts by shortStep are kept.
	shortStepsKept = 2 * day
	maxPeriod      = 3660 * day
	maxGroups      = 100
)

// ErrPeriod means that an overview's period is empty or too long.
var ErrPeriod = errors.New("the period must end after it starts, and span at most ten years")

// A Period is what an overview covers. It is widened to whole steps, in UTC.
type Period struct {
	Since, Until time.Time
	Pack         string // a name, or empty for all
	MaySee       Guard
}

// Counts are numbers of decisions. Results and people's actions are not calls.
type Counts struct {
	Calls   int64 `json:"calls"`   // calls and proposed calls, whatever their verdict
	Refused int64 `json:"refused"` // blocked at any stage
	Pending int64 `json:"pending"` // held for a person
	Shadow  int64 `json:"shadow"`  // let through, though a rule in shadow would have stopped them
}

func (c Counts) plus(other Counts) Counts {
	return Counts{c.Calls + other.Calls, c.Refused + other.Refused, c.Pending + other.Pending, c.Shadow + other.Shadow}
}

func (c Counts) stopped() int64 { return c.Refused + c.Pending + c.Shadow }

// An Overview counts a period's decisions. Each list of groups has the first
// 100, by how many were or would have been stopped, and then by calls.
type Overview struct {
	Since  time.Time     `json:"since"`
	Until  time.Time     `json:"until"`
	Step   time.Duration `json:"-"`
	Total  Counts        `json:"total"`
	Series []Point       `json:"series"` // one for each step, oldest first

	Tools       []Group `json:"tools"`
	Callers     []Group `json:"callers"`
	Rules       []Group `json:"rules"`
	ShadowRules []Group `json:"shadow_rules"`
}

// A Point counts the step that starts at Time.
type Point struct {
	Time time.Time `json:"time"`
	Counts
}

// A Group counts the decisions of one tool, caller or rule.
type Group struct {
	Name string `json:"name"`
	Counts
}

// A summary adds tallies up to an overview.
type summary struct {
	period                             Period
	overview                           Overview
	tools, callers, rules, shadowRules groups
}

type groups map[string]Counts

// newSummary takes short steps only if their counts are still kept, from shortSince on.
func newSummary(period Period, shortSince time.Time) (*summary, error) {
	length := period.Until.Sub(period.Since)
	if length <= 0 || length > maxPeriod {
		return nil, ErrPeriod
	}
	step := day
	switch {
	case length <= 6*time.Hour && !period.Since.Before(shortSince):
		step = shortStep
	case length <= 7*day:
		step = time.Hour
	}
	o := Overview{Since: period.Since.UTC().Truncate(step), Step: step}
	for o.Until = o.Since; o.Until.Before(period.Until); o.Until = o.Until.Add(step) {
		o.Series = append(o.Series, Point{Time: o.Until})
	}
	return &summary{period, o, groups{}, groups{}, groups{}, groups{}}, nil
}

func (s *summary) addRows(rows []Row) {
	for start, t := range tallies(rows, s.overview.Step) {
		s.add(time.Unix(0, start), t)
	}
}

func (s *summary) add(start time.Time, t tally) {
	o := &s.overview
	if start.Before(o.Since) || !start.Before(o.Until) {
		return
	}
	point := &o.Series[start.Sub(o.Since)/o.Step]
	for kind, counts := range t {
		tools := splitNames(kind.tools)
		if !isUnsetOr(s.period.Pack, kind.pack) || !s.period.MaySee.allows(kind.pack, tools) {
			continue
		}
		o.Total = o.Total.plus(counts)
		point.Counts = point.plus(counts)
		s.tools.add(counts, tools...)
		s.callers.add(counts, kind.caller)
		s.rules.add(counts, splitNames(kind.rules)...)
		s.shadowRules.add(counts, splitNames(kind.shadowRules)...)
	}
}

func (s *summary) finish() Overview {
	s.overview.Tools = s.tools.first()
	s.overview.Callers = s.callers.first()
	s.overview.Rules = s.rules.first()
	s.overview.ShadowRules = s.shadowRules.first()
	return s.overview
}

func (g groups) add(counts Counts, names ...string) {
	for _, name := range names {
		g[name] = g[name].plus(counts)
	}
}

func (g groups) first() []Group {
	list := make([]Group, 0, len(g))
	for _, name := range slices.Sorted(maps.Keys(g)) {
		list = append(list, Group{name, g[name]})
	}
	slices.SortStableFunc(list, func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.stopped(), a.stopped()), cmp.Compare(b.Calls, a.Calls))
	})
	return list[:min(len(list), maxGroups)]
}
