package decision_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy/decision"
)

func TestEveryCodeIsInTheManual(t *testing.T) {
	source, err := os.ReadFile("code.go")
	if err != nil {
		t.Fatal(err)
	}
	manual, err := os.ReadFile("../../docs/troubleshooting.md")
	if err != nil {
		t.Fatal(err)
	}
	codes := regexp.MustCompile(`Code += "(\w+)"`).FindAllSubmatch(source, -1)
	if rows := regexp.MustCompile("(?m)^\\| `\\w+` \\|").FindAll(manual, -1); len(codes) == 0 || len(rows) != len(codes) {
		t.Errorf("%d codes have %d rows", len(codes), len(rows))
	}
	for _, match := range codes {
		code := decision.Code(match[1])
		if !slices.Contains(decision.Codes(), code) {
			t.Errorf("Codes lacks %s", code)
		}
		row := fmt.Sprintf("\n| `%s` | %d", code, code.Status())
		if code == decision.UnknownCall { // neither sets a response's status
			row = fmt.Sprintf("\n| `%s` | none", code)
		}
		if !strings.Contains(string(manual), row) {
			t.Errorf("no row starts with %q", row)
		}
	}
}
