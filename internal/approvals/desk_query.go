package approvals

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"toolgate.example/toolgate/internal/history"
	"toolgate.example/toolgate/policy/decision"
)

const day = 24 * time.Hour

var (
	verdicts = []decision.Verdict{decision.Allow, decision.Block, decision.Pending, decision.Replay}
	// timeLayouts are tried in turn. A time with no zone is in UTC.
	timeLayouts = []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04"}
)

// CheckParameters refuses one that is unknown or repeated, since a filter that is ignored shows too much.
func CheckParameters(query url.Values, known ...string) error {
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if !slices.Contains(known, name) {
			return badRequest(fmt.Sprintf("there is no parameter %.40q; use %s", name, strings.Join(known, ", ")))
		}
		if len(query[name]) > 1 {
			return badRequest(name + " is given twice; give it once")
		}
	}
	return nil
}

// ParseLimit reads the size of a page. It is zero if there is none.
func ParseLimit(query url.Values) (int, error) {
	if !query.Has("limit") {
		return 0, nil
	}
	limit, err := strconv.Atoi(query.Get("limit"))
	if err != nil || limit < 1 || limit > maxPage {
		return 0, badRequest("limit must be a number from 1 to 1000")
	}
	return limit, nil
}

// ParseHistoryFilter reads a URL's query. A parameter that is empty, as a form sends it, is not set.
func ParseHistoryFilter(query url.Values, now time.Time) (history.Filter, error) {
	period, err := ParsePeriod(query, now)
	if err != nil {
		return history.Filter{}, err
	}
	filter := history.Filter{
		Caller:  query.Get("caller"),
		Tool:    query.Get("tool"),
		Pack:    period.Pack,
		Verdict: decision.Verdict(query.Get("verdict")),
		Code:    decision.Code(query.Get("code")),
		Rule:    query.Get("rule"),
		Since:   period.Since,
		Until:   period.Until,
		Cursor:  query.Get("cursor"),
	}
	if filter.Code != "" && !slices.Contains(decision.Codes(), filter.Code) {
		return filter, badRequest("code is not one that toolgate gives; take one from a decision, such as undeclared_tool")
	}
	if filter.Verdict != "" && !slices.Contains(verdicts, filter.Verdict) {
		return filter, badRequest("verdict must be allow, block, pending or replay")
	}
	filter.Shadow, err = strconv.ParseBool(cmp.Or(query.Get("shadow"), "false"))
	if err != nil {
		return filter, badRequest("shadow must be true or false")
	}
	filter.Limit, err = ParseLimit(query)
	return filter, err
}

// ParsePeriod reads since, until and pack. A time that is not given stays zero.
func ParsePeriod(query url.Values, now time.Time) (period history.Period, err error) {
	period.Pack, _, _ = strings.Cut(query.Get("pack"), "@") // a decision names it with its version
	period.Since, err = parseTime("since", query.Get("since"), now)
	if err != nil {
		return period, err
	}
	period.Until, err = parseTime("until", query.Get("until"), now)
	if err != nil {
		return period, err
	}
	if !period.Until.IsZero() && period.Until.Before(period.Since) {
		return period, badRequest("until is before since; swap them")
	}
	return period, nil
}

// parseTime reads a time, a date, or how long ago. A period includes all of the dates at both its ends.
func parseTime(name, text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return time.Time{}, nil
	}
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		if name == "until" {
			return date.Add(day), nil
		}
		return date, nil
	}
	for _, layout := range timeLayouts {
		if at, err := time.Parse(layout, text); err == nil {
			return at, nil
		}
	}
	// In a URL that was not escaped, the plus of a zone arrives as a space.
	if at, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "+", 1)); err == nil {
		return at, nil
	}
	if ago, ok := parseAgo(text); ok {
		return now.Add(-ago), nil
	}
	return time.Time{}, badRequest(name + " must be a time such as 2026-03-01T09:30:00Z, a date such as 2026-03-01, or how long ago, such as 24h or 7d")
}

func parseAgo(text string) (time.Duration, bool) {
	if number, isDays := strings.CutSuffix(text, "d"); isDays {
		days, err := strconv.ParseInt(number, 10, 64)
		return time.Duration(days) * day, err == nil && days >= 0 && days <= int64(math.MaxInt64/day)
	}
	ago, err := time.ParseDuration(text)
	return ago, err == nil && ago >= 0
}
