package redact

import (
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/strictjson"
)

// In these tests GONE is a password that is to be replaced, and KEPT the same one where it is to stay.
const madeUp = "vT7q" + "Lx92mZp4"

var (
	asSent     = strings.NewReplacer("GONE", madeUp, "KEPT", madeUp).Replace
	asRedacted = strings.NewReplacer("GONE", "[redacted:password:1]", "KEPT", madeUp).Replace
)

func secretsRedactor(t *testing.T) *Redactor {
	t.Helper()
	detector, err := sensitive.New(sensitive.Options{Detect: []string{sensitive.Secrets}})
	if err != nil {
		t.Fatal(err)
	}
	return New(detector)
}

func TestNamesAndRepeatsInResults(t *testing.T) {
	for _, result := range []string{
		`{"structuredContent":[{"name":"DB_PASSWORD","value":"GONE"}]}`,
		`{"structuredContent":{"Value":"GONE" , "n":1,"Key":"DB_PASSWORD"}}`,
		`{"structuredContent":[{"name":"DB_PASSWORD"},{"value":"KEPT"},{"name":"HOST","value":"KEPT"}]}`,
		`{"structuredContent":{"X-Password":["GONE"]}}`,
		`{"structuredContent":["--password","GONE"]}`,
		`{"structuredContent":["--password","--host","KEPT","password","KEPT"]}`,
		`{"content":[{"text":"It is GONE"}],"structuredContent":{"password":"GONE"}}`,
		`{"content":[{"text":"mysql -pGONE\nDB_PASSWORD=GONE\nmysql -pGONE"}]}`,
		`{"structuredContent":{"type":"image","data":"DB_PASSWORD=GONE"}}`,
		`{"content":[{"type":"image","data":"DB_PASSWORD=GONE"}]}`,
		`{"resources":["DB_PASSWORD=GONE"]}`,
		`{"resources":[{"uri":"DB_PASSWORD=GONE"}],"content":[]}`,
		`{"resources":[{"uri":"DB_PASSWORD=KEPT"}]}`,
	} {
		message := `{"jsonrpc":"2.0","id":1,"result":` + result + `}`
		got, err := secretsRedactor(t).Message(t.Context(), asSent(message))
		if err != nil || got.Text != asRedacted(message) {
			t.Errorf("%s: got %s, %v", result, got.Text, err)
		}
	}
}

func TestARequestsRepeatsCountFromTheFirstFinding(t *testing.T) {
	for _, request := range []string{
		`{"messages":[{"content":"KEPT"},{"content":"KEPT\nDB_PASSWORD=GONE\n-pGONE"},{"id":"KEPT","content":"GONE"}],"system":"KEPT"}`,
		`{"messages":[{"content":"GONE"}],"system":"DB_PASSWORD=GONE"}`,
		`{"contents":[{"parts":[{"functionResponse":{"response":{"value":"GONE","name":"DB_PASSWORD"}}}]}]}`,
	} {
		body, err := strictjson.ParseLenient(asSent(request))
		if err != nil {
			t.Fatal(err)
		}
		found, err := secretsRedactor(t).Request(t.Context(), body)
		if got := Apply(body.Raw, found); err != nil || got != asRedacted(request) {
			t.Errorf("%s: got %s, %v", request, got, err)
		}
	}
}

func TestDockersFramesGetTheirNewLengths(t *testing.T) {
	frames := func(spell func(string) string) (log string) {
		for _, line := range []string{"DB_PASSWORD=GONE\n", "up\n", "mysql -pGONE\n"} {
			log += "\x01\x00\x00\x00\x00\x00\x00" + string(rune(len(spell(line)))) + spell(line)
		}
		return log
	}
	got, err := secretsRedactor(t).Body(t.Context(), frames(asSent))
	if err != nil || got.Text != frames(asRedacted) {
		t.Errorf("got %q, %v", got.Text, err)
	}
}
