package e2e_test

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

const removingPack = "policy: {tool-validation: {declared_tools: [get_weather], remove_from_offer: true}}"

func TestAloneSendsOnTheEditedOffer(t *testing.T) {
	t.Parallel()
	inEachRequestMode(t, func(t *testing.T, edits ...harness.Edit) {
		if slices.Contains(edits, duplexRequests) { // where Envoy would drop it, and send chunks
			edits = append(edits, harness.Before("message_timeout", "allow_content_length_header: true"))
		}
		gate := aloneGate(t, removingPack, answerWhole, edits...)
		for _, size := range []int{200, 3 << 20} {
			want := offerOfSize(size, declared)
			both := strings.TrimSuffix(want, "]}") + `,{"type":"function","function":{"name":"run_shell"}}]}`
			for name, sent := range map[string]request{
				"plain":      {Body: both, Header: http.Header{}},
				"HTTP/2":     {Body: both, Header: http.Header{}, HTTP2: true},
				"in chunks":  {Body: both, Header: http.Header{}, NoLength: true},
				"compressed": {Body: gzipText(both), Header: http.Header{"Content-Encoding": {"gzip"}}},
			} {
				sent.Header.Set("X-Tool", declared)
				got := gate.WantAllowed(t, gate.Proxy.Send(t, sent))
				if got.Body != want || got.Header.Get("Content-Encoding") != "" || got.Header.Get("Content-Length") != strconv.Itoa(size) {
					t.Errorf("%s: want %d bytes, got %d with %v", name, size, len(got.Body), got.Header)
				}
			}
		}
		wantRefused(t, gate.Proxy.Send(t, askFor(undeclared)), http.StatusForbidden, "undeclared_tool")
	})
}

func TestExtAuthzRefusesTheOfferThatItCannotEdit(t *testing.T) {
	t.Parallel()
	judges(t, harness.StartGate(t, harness.Serve{Pack: harness.WritePack(t, removingPack)}, nil), plainOffer)
}
