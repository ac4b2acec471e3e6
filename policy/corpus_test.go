package policy_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/testutil/corpus"
	"toolgate.example/toolgate/policy"
	"toolgate.example/toolgate/policy/decision"
)

func corpusEngine(t *testing.T, declared []string) *policy.Engine {
	t.Helper()
	var list strings.Builder
	for _, name := range declared {
		list.WriteString(strconv.Quote(name) + ", ")
	}
	file := filepath.Join(t.TempDir(), "pack.yaml")
	if err := os.WriteFile(file, fmt.Appendf(nil, "policy: {tool-validation: {declared_tools: [%s]}}", &list), 0o600); err != nil {
		t.Fatal(err)
	}
	packs, err := policy.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	engine, err := policy.NewEngine(packs, policy.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return engine
}

func corpusRequest(exchange *corpus.Exchange) policy.Request {
	return policy.Request{
		Host: exchange.Host, Path: exchange.Path, Body: []byte(exchange.Request),
		Header: http.Header{"Content-Type": {"application/json"}},
	}
}

// corpusOffers returns every labelled name, and the exchanges that offer each.
func corpusOffers(traffic []corpus.Exchange) (names []string, offering map[string][]*corpus.Exchange) {
	offering = map[string][]*corpus.Exchange{}
	for i := range traffic {
		for _, name := range traffic[i].Tools() {
			if offering[name] == nil {
				names = append(names, name)
			}
			offering[name] = append(offering[name], &traffic[i])
		}
	}
	return names, offering
}

func TestCorpusIsAllowedWithTheLabelledTools(t *testing.T) {
	traffic := corpus.Traffic(t)
	names, _ := corpusOffers(traffic)
	engine := corpusEngine(t, names)
	for _, exchange := range traffic {
		got := engine.Check(t.Context(), corpusRequest(&exchange))
		if !got.Allowed() {
			t.Errorf("%s: refused: %+v", exchange.ID, got.Findings)
		}
		if found := slices.Sorted(slices.Values(got.Details.RequestedTools)); !slices.Equal(found, exchange.Tools()) {
			t.Errorf("%s: found %q, labelled %q", exchange.ID, found, exchange.Tools())
		}
	}
	t.Logf("%d requests, %d names", len(traffic), len(names))
}

func TestCorpusIsBlockedWithoutAnyOneTool(t *testing.T) {
	names, offering := corpusOffers(corpus.Traffic(t))
	for i, name := range names {
		engine := corpusEngine(t, slices.Concat(names[:i], names[i+1:]))
		for _, exchange := range offering[name] {
			got := engine.Check(t.Context(), corpusRequest(exchange))
			if got.Allowed() || got.Code != decision.UndeclaredTool || !slices.Equal(got.Details.UndeclaredTools, []string{name}) {
				t.Errorf("%s without %q: %s %s %q", exchange.ID, name, got.Verdict, got.Code, got.Details.UndeclaredTools)
			}
		}
	}
}
