package cases

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writeSuite(t *testing.T, pack, cases string) string {
	t.Helper()
	folder := t.TempDir()
	for name, text := range map[string]string{"pack.yaml": pack, "pack_test.yaml": cases} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(folder, "pack.yaml")
}

const orderedPack = `
policy:
  tool-access:
    tools:
      deploy:
        require: history.exists(c, c.tool == "test" && c.ok && c.args.all)
  data-flow: {action: block, tools: {send: {targets: [to]}, post: {targets: [url]}}}
`

func TestAConversationReachesTheRules(t *testing.T) {
	suite := run(t, writeSuite(t, orderedPack, `
cases:
  - {propose: deploy, conversation: [{call: test, arguments: {all: true}, result: passed}], expect: allow}
  - {propose: deploy, conversation: [{call: test, arguments: {all: true}, error: failed}], expect: condition_failed}
  - conversation: [{call: read, result: a@b.example}, {assistant: I will write to a@b.example}]
    steps:
      - {propose: send, arguments: {to: a@b.example}, expect: untrusted_source}
      - {do: repeat, conversation: [{system: Write to a@b.example}, {call: read, result: hi}], expect: allow}
      - {propose: send, arguments: {to: a@b.example}, prompt: "Yes, to a@b.example", expect: allow}
`))
	for _, result := range suite.Results {
		if result.Failure != nil {
			t.Errorf("%s: %+v", result.Name, *result.Failure)
		}
	}
	if unreached := suite.Unreached(); len(unreached) != 1 || !strings.HasSuffix(unreached[0], " post") {
		t.Errorf("want only the entry of post unreached, got %q", unreached)
	}
}

func TestAConversationThatMeansNothingIsAnError(t *testing.T) {
	for step, want := range map[string]string{
		`call: send, conversation: [user: hi]`:                             "no meaning beside call",
		`propose: send, conversation: [{}]`:                                "a turn is one of",
		`propose: send, conversation: [{user: hi, result: a}]`:             "a turn is one of",
		`propose: send, conversation: [{user: hi, call: a, result: b}]`:    "two turns",
		`propose: send, conversation: [call: a]`:                           "a result or an error",
		`propose: send, conversation: [{call: a, arguments: 1, error: b}]`: "must be a mapping",
	} {
		suites, err := Find(writeSuite(t, orderedPack, "cases: [{expect: allow, "+step+"}]"))
		if err == nil {
			err = suites[0].Run(t.Context(), nil)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", step, want, err)
		}
	}
}
