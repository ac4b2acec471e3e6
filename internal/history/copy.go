package history

import (
	"context"
	"slices"
	"time"
)

// Copy adds every row of one history to another, and returns how many there were.
func Copy(ctx context.Context, from Reader, to Log) (int, error) {
	copied := 0
	for filter := (Filter{Limit: maxLimit}); ; {
		page, err := from.Page(ctx, filter)
		if err != nil {
			return copied, err
		}
		slices.Reverse(page.Rows)
		if err := to.Append(ctx, page.Rows); err != nil {
			return copied, err
		}
		copied += len(page.Rows)
		// At the start of time nothing is too old, so this only indexes.
		if _, err := to.Maintain(ctx, time.Unix(0, 0), Limits{Max: endOfTime}); err != nil {
			return copied, err
		}
		if page.Next == "" {
			return copied, nil
		}
		filter.Cursor = page.Next
	}
}
