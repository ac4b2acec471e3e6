package store

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/redis/go-redis/v9"
)

// A session is one run of a transaction. After its first failure it sends nothing more.
type session struct {
	ctx     context.Context
	store   *valkey
	client  *redis.Client
	now     time.Time
	id      string
	reads   map[string]string // by Valkey's name for the key; "" if absent
	trips   int
	failure error
}

func (v *valkey) session(ctx context.Context) *session {
	return &session{ctx: ctx, store: v, client: v.client, reads: map[string]string{}}
}

// send makes one round trip.
func send[T any](s *session, command func() (T, error)) (answer T) {
	if s.failure == nil {
		var err error
		answer, err = await(s.ctx, command)
		s.fail(err)
		s.trips++
	}
	return answer
}

func (s *session) fail(err error) {
	if err != nil && s.failure == nil {
		s.failure = fmt.Errorf("the store at %s: %w", s.client.Options().Addr, err)
	}
}

// KEYS: the header, and any other to read. ARGV: the header for an empty store,
// or "" if it cannot be new. The answer is the time, the eviction policy and the values.
var beginScript = redis.NewScript(`
if ARGV[1] ~= '' and redis.call('EXISTS', KEYS[1]) == 0 then redis.call('SET', KEYS[1], ARGV[1]) end
local answer = redis.call('TIME')
local memory = redis.pcall('INFO', 'memory')
answer[3] = type(memory) == 'string' and memory:match('maxmemory_policy:(%S+)') or ''
for _, value in ipairs(redis.call('MGET', unpack(KEYS))) do
  answer[#answer + 1] = value or ''
end
return answer
`)

// begin reads the clock and the header, once, and names in the same round trip.
func (s *session) begin(names ...string) {
	if s.id != "" {
		return
	}
	if problem := s.store.problem.Load(); problem != nil {
		s.fail(*problem)
	}
	fresh := ""
	if s.store.id.Load() == nil {
		fresh = newHeader()
	}
	names = append([]string{headerName}, names...)
	answer := send(s, func() ([]string, error) {
		return beginScript.Run(s.ctx, s.client, names, fresh).StringSlice()
	})
	if s.failure != nil {
		return
	}
	sinceEpoch, err := time.ParseDuration(answer[0] + "s" + answer[1] + "us")
	s.fail(err)
	s.now = time.Unix(0, 0).Add(sinceEpoch)
	s.fail(evictionPolicy.check(answer[2]))
	for i, name := range names {
		s.reads[name] = answer[3+i]
	}
	if fresh != "" && s.reads[headerName] == fresh {
		options := s.client.Options()
		slog.Info("created a new store", "valkey", options.Addr, "database", options.DB)
	}
	s.id, err = s.store.identify(s.reads[headerName], errFlushed)
	s.fail(err)
}

func (s *session) head() (time.Time, string, error) {
	s.begin()
	return s.now, s.id, s.failure
}

func (s *session) values(names ...string) []string {
	found := send(s, func() ([]any, error) { return s.client.MGet(s.ctx, names...).Result() })
	values := make([]string, len(names))
	for i, value := range found {
		values[i], _ = value.(string)
	}
	return values
}

func (s *session) get(key string) ([]byte, error) {
	name := entryPrefix + key
	s.begin(name)
	if _, known := s.reads[name]; !known {
		s.reads[name] = s.values(name)[0]
	}
	if s.failure != nil || s.reads[name] == "" {
		return nil, s.failure
	}
	return []byte(s.reads[name]), nil
}

func (s *session) list(from, to string, limit int) ([]Item, error) {
	s.begin()
	var items []Item
	for start := "[" + entryPrefix + from; len(items) < limit; {
		// Reading ahead gets past a run of expired keys in few trips.
		page := redis.ZRangeArgs{Key: indexName, ByLex: true, Start: start, Stop: "(" + entryPrefix + to, Count: int64(min(max(limit, 64), 1024))}
		names := send(s, func() ([]string, error) { return s.client.ZRangeArgs(s.ctx, page).Result() })
		if len(names) == 0 {
			break
		}
		for i, value := range s.values(names...) {
			if value != "" && len(items) < limit {
				items = append(items, Item{names[i][len(entryPrefix):], []byte(value)})
			}
		}
		if len(names) < int(page.Count) {
			break
		}
		start = "(" + names[len(names)-1]
	}
	if s.failure != nil {
		return nil, s.failure
	}
	return items, nil
}

func (s *session) count(from, to string, limit int) (int, error) {
	s.begin()
	n := send(s, func() (int64, error) {
		return s.client.ZLexCount(s.ctx, indexName, "["+entryPrefix+from, "("+entryPrefix+to).Result()
	})
	return min(int(n), limit), s.failure
}
