package policy

import (
	"encoding/json"

	"toolgate.example/toolgate/internal/strictjson"
)

// appendJSON is json.Marshal, with no reflection for the usual ticket.
func (t *ticket) appendJSON(out []byte) []byte {
	if len(t.Scopes)+len(t.Groups)+len(t.Claims)+len(t.Aliases) > 0 || len(t.Asked) > 1 {
		data, _ := json.Marshal(*t) // the claims came from JSON
		return append(out, data...)
	}
	out = strictjson.AppendQuote(append(out, `{"id":`...), t.ID)
	for _, text := range [...][2]string{
		{"pack", t.Pack}, {"api", string(t.API)}, {"host", t.Host}, {"path", t.Path}, {"request", t.RequestID},
		{"trace", t.Trace}, {"caller", t.Caller}, {"tool", t.Tool}, {"store", t.Store},
	} {
		out = strictjson.AppendText(out, text[0], text[1])
	}
	for _, flag := range [...]struct {
		key string
		set bool
	}{
		{"proposals", t.Proposals}, {"messages", t.Messages}, {"holds", t.Holds}, {"error_bodies", t.ErrorBodies},
		{"offers", t.Offers}, {"streams", t.Streams}, {"batch", t.Batch}, {"sessionless", t.Sessionless},
	} {
		if flag.set {
			out = append(append(append(out, `,"`...), flag.key...), `":true`...)
		}
	}
	for _, one := range t.Asked {
		out = strictjson.AppendQuote(append(out, `,"asked":[{"id":`...), one.ID)
		out = append(strictjson.AppendText(strictjson.AppendText(out, "method", one.Method), "tool", one.Tool), "}]"...)
	}
	return append(out, '}')
}
