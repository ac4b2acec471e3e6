package retry

import (
	"context"
	"errors"
	"log"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func captureLog(t *testing.T) *strings.Builder {
	var logged strings.Builder
	was := log.Writer()
	log.SetOutput(&logged)
	t.Cleanup(func() { log.SetOutput(was) })
	return &logged
}

func fail(context.Context) error { return errors.New("the store is down") }

func TestWorkIsTriedUntilItSucceeds(t *testing.T) {
	logged := captureLog(t)
	synctest.Test(t, func(t *testing.T) {
		q := NewQueue("write")
		tries := 0
		q.Go("id", func(ctx context.Context) error {
			tries++
			if tries < 3 {
				return fail(ctx)
			}
			return nil
		})
		time.Sleep(time.Hour)
		q.Close()
		if tries != 3 || logged.Len() > 0 {
			t.Errorf("%d tries, and the log has %q", tries, logged)
		}
	})
}

func TestNoWorkIsDroppedInSilence(t *testing.T) {
	for name, wait := range map[string]time.Duration{"the tries run out": time.Hour, "the queue closes": 0} {
		t.Run(name, func(t *testing.T) {
			logged := captureLog(t)
			synctest.Test(t, func(*testing.T) {
				q := NewQueue("write")
				for range maxJobs {
					q.Go("queued", fail)
				}
				q.Go("extra", fail)
				time.Sleep(wait)
				q.Close()
			})
			text := logged.String()
			if strings.Count(text, "ERROR a write is dropped") != maxJobs+1 || strings.Count(text, "id=extra") != 1 {
				t.Errorf("the log has %.500q", text)
			}
		})
	}
}
