// Package headers puts a decision into HTTP headers.
package headers

import (
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// Prefix starts the name of every header that toolgate owns.
const Prefix = "x-toolgate-"

const maxHeaderValue = 1024

// A Header has a name in lower case, and a value in printable ASCII.
type Header struct{ Name, Value string }

// ForUpstream says little, because the upstream may be a vendor.
func ForUpstream(d *decision.Decision) []Header {
	return append(make([]Header, 0, 3), Header{Prefix + "verdict", string(d.Verdict)}, Header{Prefix + "decision-id", d.ID})
}

// ForClient describes the decision to the caller, whatever the verdict.
func ForClient(d *decision.Decision) []Header {
	return appendClientHeaders(make([]Header, 0, 8), d)
}

// appendClientHeaders stands apart so that the list can be on the caller's stack.
func appendClientHeaders(headers []Header, d *decision.Decision) []Header {
	for _, header := range [...]Header{
		{Prefix + "verdict", string(d.Verdict)},
		{Prefix + "decision-id", d.ID},
		{Prefix + "pack", list(d.Pack)},
		{Prefix + "code", string(d.Code)},
		{Prefix + "policy", d.Policy},
		{Prefix + "objecting-pack", objectingPack(d)},
		{Prefix + "tools", list(d.Details.RequestedTools...)},
		{Prefix + "undeclared-tools", list(d.Details.UndeclaredTools...)},
		{Prefix + "shadow-verdict", string(d.ShadowVerdict)},
		{Prefix + "effect", string(d.Effect)},
		{Prefix + "approval-id", d.ApprovalID},
	} {
		if header.Value != "" {
			headers = append(headers, header)
		}
	}
	return headers
}

// objectingPack is that of the finding behind the verdict. It is empty without a baseline.
func objectingPack(d *decision.Decision) string {
	cause := tool.Cause(d.Findings)
	if cause == nil || cause.Pack == "" {
		return ""
	}
	return list(cause.Pack)
}

// list joins as many whole names as fit in a header.
func list(names ...string) string {
	const hex = "0123456789ABCDEF"
	var buffer [2 * maxHeaderValue]byte
	out := buffer[:0]
	for i, name := range names {
		fitted := len(out)
		if i > 0 {
			out = append(out, ',')
		}
		for _, c := range []byte(tool.Display(name)) {
			if c <= ' ' || c > '~' || c == ',' || c == '%' || c == '"' {
				out = append(out, '%', hex[c>>4], hex[c&15])
			} else {
				out = append(out, c)
			}
		}
		if len(out) > maxHeaderValue {
			return string(out[:fitted])
		}
	}
	return string(out)
}

// Retry are the headers that let a client make Envoy send a request twice.
var Retry = []string{
	"x-envoy-retry-on", "x-envoy-retry-grpc-on", "x-envoy-max-retries", "x-envoy-hedge-on-per-try-timeout",
	"x-envoy-retriable-status-codes", "x-envoy-retriable-header-names", "x-envoy-upstream-rq-per-try-timeout-ms",
}

// Forged lists the headers with toolgate's prefix that the client sent, and the
// upstream must not get. It leaves out those that [ForUpstream] overwrites,
// since Envoy removes after it sets.
func Forged(sent http.Header) []string {
	var names []string
	for name := range sent {
		// CGI and its heirs read "_" in a name as "-".
		if len(name) < len(Prefix) || !strings.EqualFold(strings.ReplaceAll(name[:len(Prefix)], "_", "-"), Prefix) {
			continue
		}
		name = strings.ToLower(name)
		if name != Prefix+"verdict" && name != Prefix+"decision-id" {
			names = append(names, name)
		}
	}
	return names
}
