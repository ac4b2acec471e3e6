package differential_test

import (
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/pack"
)

const editingPack = `
policy:
  tool-validation: {allow_undeclared: true, denied_tools: [forbidden, "mcp:forbidden", sql], remove_from_offer: true}
  redaction: {patterns: {word: docs}}
`

func TestNoDecoderSeesARemovedToolInAnEditedRequest(t *testing.T) {
	t.Parallel()
	decoders := startDecoders(t)
	packs, err := pack.Load(harness.WritePack(t, editingPack))
	must(t, err)
	gate, err := engine.New(packs, engine.Options{}) // The Go API cannot edit.
	must(t, err)
	tries := *bodyCount / 4
	edited := 0
	for i := range tries {
		r := rand.New(rand.NewPCG(*seed, uint64(i))) //nolint:gosec // i is not negative
		body := mutatedBody(r, parse(pick(r, ownBodies...)))
		answer := gate.Check(t.Context(), &engine.Request{Path: "/v1/batches", Header: http.Header{}, Body: []byte(body), Transport: engine.Transport{Edits: true}})
		if !answer.Allowed() || answer.Body == nil {
			continue
		}
		edited++
		for language, decode := range decoders {
			tree := decode(answer.Body)
			var s server
			for _, message := range at(tree) {
				s.message(message)
			}
			isBroken := tree == nil && decode([]byte(body)) != nil
			if isBroken || slices.ContainsFunc(s.offers, isDenied) {
				t.Fatalf("body %d: %s sees %q in %.2000q, which was %.2000q", i, language, s.offers, answer.Body, body)
			}
		}
	}
	t.Logf("%d of %d were edited", edited, tries)
	if edited < tries/10 {
		t.Error("that proves little")
	}
}

func isDenied(name string) bool {
	return name == "sql" || strings.TrimPrefix(name, "mcp:") == forbidden
}
