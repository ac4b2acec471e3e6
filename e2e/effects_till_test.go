package e2e_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"sync"
)

// A till is a tool server that pays orders, over MCP and REST. It counts each
// run, and misbehaves as the header X-Fault says. So a repeat without that
// header would succeed, if toolgate let it through.
type till struct {
	mu      sync.Mutex
	runs    map[string]int
	release map[string]chan struct{}
}

type order struct {
	Order string `json:"order"`
	Key   string `json:"key,omitempty"`
}

func newTill() *till {
	return &till{runs: map[string]int{}, release: map[string]chan struct{}{}}
}

func (s *till) runsOf(order string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.runs[order]
}

// released is closed by the test, to let an order that is held have its answer.
func (s *till) released(order string) chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.release[order] == nil {
		s.release[order] = make(chan struct{})
	}
	return s.release[order]
}

func (s *till) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var call struct {
		order
		ID     json.RawMessage
		Params struct{ Arguments order }
	}
	_ = json.NewDecoder(r.Body).Decode(&call) // A run that is not counted fails its test.
	name := call.Order + call.Params.Arguments.Order
	s.mu.Lock()
	s.runs[name]++
	result := fmt.Sprintf(`{"receipt":"run-%d"}`, s.runs[name])
	s.mu.Unlock()

	fault := r.Header.Get("X-Fault")
	switch fault {
	case "hold", "timeout":
		select {
		case <-s.released(name):
		case <-r.Context().Done():
			return
		}
	case "reset":
		panic(http.ErrAbortHandler)
	case "malformed":
		result = `{"receipt":["perhaps"]}`
	case "declined", "failed":
		result = fmt.Sprintf(`{"reason":%q}`, fault)
	}
	if r.URL.Path == "/mcp" {
		result = mcpAnswer(call.ID, result, fault)
	}
	w.Header().Set("Content-Type", "application/json")
	switch status, err := strconv.Atoi(fault); {
	case err == nil:
		w.WriteHeader(status)
		return
	case fault == "cut":
		_, _ = fmt.Fprint(w, result[:len(result)/2]) //nolint:gosec // JSON, to the test itself.
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	case fault == "events":
		w.Header().Set("Content-Type", "text/event-stream")
		result = "event: message\ndata: " + result + "\n\n"
	case r.URL.Path != "/mcp" && (fault == "declined" || fault == "failed"):
		w.WriteHeader(http.StatusUnprocessableEntity)
	}
	_, _ = fmt.Fprint(w, result) //nolint:gosec // JSON, to the test itself.
}

func mcpAnswer(id json.RawMessage, result, fault string) string {
	if fault == "rpc-error" {
		return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":-32603,"message":"the till is jammed"}}`, id)
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":{"content":[{"type":"text","text":%q}],"structuredContent":%s,"isError":%t}}`,
		id, result, result, fault == "declined" || fault == "failed")
}
