package history

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"toolgate.example/toolgate/policy/decision"
)

const (
	defaultLimit = 50
	maxLimit     = 1000
)

// A Filter selects the rows that match each of its fields that is set.
type Filter struct {
	Caller, Tool string
	Pack         string // a name
	Verdict      decision.Verdict
	Code         decision.Code
	Rule         string    // one of Rules or ShadowRules
	Shadow       bool      // only what a rule in shadow would have stopped
	Since, Until time.Time // Since <= time < Until
	MaySee       Guard

	Cursor string // the Next of the page before
	Limit  int    // 50 if zero, and at most 1,000
}

// A Page has rows, newest first. Next is empty on the last page. Where a
// [Guard] hides most rows, a page that is not the last may be short or empty.
type Page struct {
	Rows []Row
	Next string
}

func (f *Filter) matches(r *Row) bool {
	return isUnsetOr(f.Caller, r.Caller) &&
		isUnsetOr(f.Pack, r.Pack) &&
		isUnsetOr(f.Verdict, r.Verdict) &&
		isUnsetOr(f.Code, r.Code) &&
		(f.Tool == "" || slices.Contains(r.Tools, f.Tool)) &&
		(f.Rule == "" || slices.Contains(r.Rules, f.Rule) || slices.Contains(r.ShadowRules, f.Rule)) &&
		(!f.Shadow || r.ShadowVerdict != "") &&
		(r.Stage == StageGap || f.MaySee.shows(r))
}

func isUnsetOr[T ~string](wanted, value T) bool { return wanted == "" || wanted == value }

// A position is a row's place in the history's order. It never changes, so it serves as a cursor.
type position struct{ nanos, serial int64 }

func (r *Row) position() position { return position{nanos(r.Time), r.serial} }

func (p position) compare(other position) int {
	return cmp.Or(cmp.Compare(p.nanos, other.nanos), cmp.Compare(p.serial, other.serial))
}

func (p position) String() string { return fmt.Sprintf("%d-%d", p.nanos, p.serial) }

func parsePosition(cursor string) (position, error) {
	first, second, _ := strings.Cut(cursor, "-")
	at, timeErr := strconv.ParseInt(first, 10, 64)
	serial, serialErr := strconv.ParseInt(second, 10, 64)
	if timeErr != nil || serialErr != nil {
		return position{}, ErrCursor
	}
	return position{at, serial}, nil
}

// endOfTime leaves room to add a day without overflow.
const endOfTime = math.MaxInt64 - int64(48*time.Hour)

// nanos is UnixNano, for any year.
func nanos(at time.Time) int64 {
	seconds := at.Unix()
	switch {
	case seconds < 0:
		return 0
	case seconds >= endOfTime/int64(time.Second):
		return endOfTime
	default:
		return at.UnixNano()
	}
}

func oldestFirst(a, b Row) int { return a.position().compare(b.position()) }
func newestFirst(a, b Row) int { return oldestFirst(b, a) }

// A pager gathers one page from rows that come in any order.
type pager struct {
	filter Filter
	limit  int
	since  int64
	before position
	rows   []Row // newest first; one more than the limit shows that a page follows
}

func newPager(filter Filter) (*pager, error) {
	p := &pager{filter: filter, limit: defaultLimit, since: nanos(filter.Since), before: position{nanos: endOfTime}}
	if filter.Limit > 0 {
		p.limit = min(filter.Limit, maxLimit)
	}
	if !filter.Until.IsZero() {
		p.before.nanos = nanos(filter.Until)
	}
	if filter.Cursor == "" {
		return p, nil
	}
	cursor, err := parsePosition(filter.Cursor)
	if cursor.compare(p.before) < 0 {
		p.before = cursor
	}
	return p, err
}

func (p *pager) add(rows []Row) {
	for i := range rows {
		at := rows[i].position()
		isInRange := at.nanos >= p.since && at.compare(p.before) < 0
		if isInRange && p.filter.matches(&rows[i]) {
			p.rows = append(p.rows, rows[i])
		}
	}
	slices.SortFunc(p.rows, newestFirst)
	p.rows = p.rows[:min(len(p.rows), p.limit+1)]
}

// isFullAfter reports whether no row of that time or earlier could change the page.
func (p *pager) isFullAfter(at int64) bool {
	return len(p.rows) > p.limit && p.rows[p.limit].position().nanos > at
}

func (p *pager) page() Page {
	if len(p.rows) <= p.limit {
		return Page{Rows: p.rows}
	}
	return Page{Rows: p.rows[:p.limit], Next: p.rows[p.limit-1].position().String()}
}

// pageAfter is the page of a search that has not looked at that time or earlier.
func (p *pager) pageAfter(at int64) Page {
	p.rows = slices.DeleteFunc(p.rows, func(r Row) bool { return r.position().nanos <= at })
	return Page{Rows: p.rows, Next: position{nanos: at + 1}.String()}
}
