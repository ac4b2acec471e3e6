package rules

import (
	"context"
	"strconv"
	"testing"
	"time"
)

func TestTheCacheOfAnswersIsBounded(t *testing.T) {
	const limit = 10_000
	cache, now, asked := &answerCache{ttl: time.Hour}, time.Now(), 0
	lookUp := func(questions int) {
		for i := range questions {
			_, _ = cache.lookUp(t.Context(), strconv.Itoa(i), now, func(context.Context, string) (answer, error) { // it never fails
				asked++
				return answer{valid: true}, nil
			})
		}
	}
	lookUp(limit)
	if lookUp(limit); asked != limit {
		t.Errorf("%d questions were asked", asked)
	}
	if lookUp(10 * limit); len(cache.answers) != limit {
		t.Errorf("%d answers are kept", len(cache.answers))
	}
}
