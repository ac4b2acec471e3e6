package store

import (
	"strings"

	"github.com/redis/go-redis/v9"
)

// KEYS: the index, the expiries, the keys read, the keys written.
// ARGV: the number of reads; the value of each; then for each write its value
// (empty to delete), its expiry in milliseconds (0 for never), and 1 if it is Ordered.
//
// Valkey undoes nothing when a script fails. But a full one refuses the first
// write or none, and the ACL is asked beforehand, so this is all or nothing.
var commitScript = redis.NewScript(`
local index, expiries, reads = KEYS[1], KEYS[2], tonumber(ARGV[1])
for i = 1, reads do
  if (redis.call('GET', KEYS[2 + i]) or '') ~= ARGV[1 + i] then return 0 end
end
if #KEYS > reads + 2 and redis.acl_check_cmd then
  for _, command in ipairs({{'set', index, ''}, {'del', index}, {'zadd', index, '0', ''}, {'zrem', index, ''}}) do
    if not redis.acl_check_cmd(unpack(command)) then
      return redis.error_reply('NOPERM its user may not run ' .. command[1] .. ': allow that in the ACL')
    end
  end
end
local at = reads + 2
for i = reads + 3, #KEYS do
  local key, value, expires, ordered = KEYS[i], ARGV[at], ARGV[at + 1], ARGV[at + 2] == '1'
  at = at + 3
  if value == '' then
    redis.call('DEL', key)
  elseif expires == '0' then
    redis.call('SET', key, value)
  else
    redis.call('SET', key, value, 'PXAT', expires)
  end
  if ordered then
    if value == '' then redis.call('ZREM', index, key) else redis.call('ZADD', index, 0, key) end
    if expires == '0' then redis.call('ZREM', expiries, key) else redis.call('ZADD', expiries, expires, key) end
  end
end
return 1
`)

// commit applies writes if all that the session read still holds, and says whether it did.
func (s *session) commit(writes map[string]entry) (held bool, err error) {
	if len(writes) == 0 && s.trips <= 1 {
		return true, s.failure // one round trip reads one moment
	}
	s.begin() // the header is among the reads of every commit
	names := []string{indexName, expiryName}
	args := []any{len(s.reads)}
	for name, value := range s.reads {
		names = append(names, name)
		args = append(args, value)
	}
	// Values go first: after a deletion, a full Valkey would let the script write on.
	for _, deletions := range []bool{false, true} {
		for key, e := range writes {
			if (e.value == nil) == deletions {
				names = append(names, entryPrefix+key)
				args = append(args, e.value, e.expiryMillis(), strings.HasPrefix(key, Ordered))
			}
		}
	}
	held = send(s, func() (bool, error) { return commitScript.Run(s.ctx, s.client, names, args...).Bool() })
	return held, s.failure
}

func (e entry) expiryMillis() int64 {
	if e.expires.IsZero() {
		return 0
	}
	return max(e.expires.UnixMilli(), 1)
}
