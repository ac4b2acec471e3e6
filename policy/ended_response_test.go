package policy_test

import (
	"net/http"
	"runtime"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

// The upstream may go on for minutes after a refusal, and no limit counts the response then.
func TestAResponseThatWasRefusedKeepsNothing(t *testing.T) {
	const limit, count = 1 << 20, 20
	engine := engineWith(t, policy.Options{MaxBody: limit}, "pack.yaml", noDropping)
	for contentType, chunks := range map[string][]string{
		typeSSE:  longCall(2*limit, 16<<10),
		typeJSON: {`{"a":"` + strings.Repeat("a", limit-10), strings.Repeat("a", 10)},
	} {
		refused := func() *policy.Response {
			response := engine.Resume(post(engine, streamRequest).Ticket)
			response.Headers(t.Context(), policy.Head{Status: http.StatusOK, HasBody: true, Header: http.Header{"Content-Type": {contentType}}})
			for _, chunk := range chunks {
				fed(response, chunk)
			}
			expect(t, response.Decision(), "unreadable_response")
			return response
		}
		responses := []*policy.Response{refused()} // the first also starts the compressor
		before := liveHeap()
		for range count {
			responses = append(responses, refused())
		}
		if each := (int(liveHeap()) - int(before)) / count; each > limit/8 {
			t.Errorf("%s: each keeps %d bytes", contentType, each)
		}
		runtime.KeepAlive(responses)
		runtime.KeepAlive(chunks)
	}
}
