package policy_test

import (
	"path/filepath"
	"testing"

	"toolgate.example/toolgate/policy"
)

func TestASourcePutsItsPacksUnderTheBaseline(t *testing.T) {
	const example = "../examples/baseline"
	source := policy.Source{Paths: []string{example}, Baseline: filepath.Join(example, "company.yaml")}
	packs, err := source.Load(nil)
	if err != nil {
		t.Fatal(err)
	}
	engine, err := policy.NewEngine(packs, policy.Options{})
	if err != nil {
		t.Fatal(err)
	}
	check := func(host, name string) policy.Decision {
		return engine.Check(t.Context(), policy.Request{Host: host, Body: []byte(offer(name))})
	}
	expect(t, check("support.example.org", "read_ticket"), "allow")
	expect(t, check("support.example.org", "delete_ticket"), "denied_tool")
	expect(t, check("other.example.org", "read_ticket"), "no_pack")
}
