package stdio

import (
	"maps"
	"slices"
	"sync"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/policy/decision"
)

// questions are the server's requests that the client has not answered:
// sampling, roots, elicitation. A call may wait for one, so each must get some answer.
type questions struct {
	mu      sync.Mutex
	ids     map[string]string // as JSON, by exactID
	isEnded bool              // the client will answer no more
}

// add reports false if the client's input has ended.
func (q *questions) add(id string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if !q.isEnded {
		q.ids[exactID(id)] = id
	}
	return !q.isEnded
}

func (q *questions) forget(id string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.ids, exactID(id))
}

// end returns the ids of those that are open.
func (q *questions) end() []string {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.isEnded = true
	return slices.Collect(maps.Values(q.ids))
}

const (
	clientEnded  = "the client's input has ended, so it cannot answer"
	notForwarded = "toolgate could not pass this request on: it is not JSON, or it is over --max-body"
)

// decline answers a request of the server's with an error. It does not wait,
// since a server may read nothing until its own output has been read.
func (s *session) decline(id, reason string) {
	go s.tellServer([]byte(`{"jsonrpc":"2.0","id":` + id + `,"error":{"code":-32603,"message":"` + reason + `"}}`))
}

// refuseAnswers gives the server a denial in place of each answer in a line that was refused.
func (s *session) refuseAnswers(l *line, d *decision.Decision) {
	for _, m := range l.messages {
		if m.method == "" && m.id != "" {
			s.tellServer(denial(d, []protocol.RPCRequest{{ID: m.id}}, false))
		}
	}
}

func (s *session) tellServer(text []byte) {
	_ = s.toServer.write(text) // a server that has ended waits for nothing
}
