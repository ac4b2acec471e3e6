package rules

import (
	"context"
	"strconv"
	"testing"
	"time"
)

func TestTheCacheOfAnswersIsBounded(t *testing.T) {
	const limit = 10_000
	cache := &answerCache{ttl: time.Hour}
	now := time.Now()
	asked := 0
	lookUp := func(questions int) {
		for i := range questions {
			_, _ = cache.lookUp(t.Context(), strconv.Itoa(i), now, func(context.Context, string) (answer, error) { // it never fails
				asked++
				return answer{valid: true}, nil
			})
		}
	}
	lookUp(limit)
	lookUp(limit)
	if asked != limit {
		t.Errorf("%d questions were asked", asked)
	}
	lookUp(10 * limit)
	if len(cache.answers) != limit {
		t.Errorf("%d answers are kept", len(cache.answers))
	}
}
