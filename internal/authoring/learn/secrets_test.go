package learn

import (
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/testutil/secrettest"
)

func TestNoSecretIsCopiedIntoAPack(t *testing.T) {
	key := secrettest.GitHub(1).Value
	const listing = `{"jsonrpc":"2.0","id":1,"result":{"tools":[{"name":"KEY"},{"name":"fetch","description":"Uses KEY",
		"inputSchema":{"type":"object","properties":{"url":{"type":"string"},"auth":{"type":"string","default":"KEY","enum":["KEY"]}}}}]}}`
	const recorded = `{"toolgate_recording":3,"time":"2026-01-01T00:00:00Z","decision_id":"A","stage":"call",` +
		`"calls":[{"name":"fetch","arguments":{"url":"https://example.org/KEY"}}],"outcome":{"verdict":"allow"}}` + "\n"
	const read = `{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"uri":"file:///KEY"}}`
	plant := strings.NewReplacer("KEY", key).Replace
	p := learned(t, plant(listing), plant(recorded), plant(read))
	lacks(t, p.pack+p.warnings, key)
	enforce(t, p.pack).wants("", call("fetch", `{"auth":"another"}`))
}
