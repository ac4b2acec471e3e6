package dialect_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

const (
	ambiguous   = "ambiguous_body"
	malformed   = "malformed_body"
	unsupported = "unsupported_body"
	tooLarge    = "too_large"

	offer   = `{"tools":[{"name":"a"}]}`
	offered = "a@/tools/0"
)

func TestJSONIsReadWhateverItsLabel(t *testing.T) {
	for _, label := range []string{"", "text/plain", "image/png", "application/x-www-form-urlencoded", "multipart/form-data; boundary=b"} {
		expect(t, offered, offer, "Content-Type: "+label)
	}
	expect(t, offered, "\uFEFF \r\n"+offer)
	expect(t, "", "", "Content-Encoding: br")
}

func TestUnreadableBodies(t *testing.T) {
	for _, body := range []string{`{"tools":[`, offer + offer, `{"a":1,}`, "{\"a\":\"\xff\"}"} {
		expect(t, malformed, body)
	}
	wide := strings.Join(strings.Split(offer, ""), "\x00")
	for _, body := range []string{wide + "\x00", "\x00" + wide, "\xff\xfe" + wide + "\x00", "\xfe\xff\x00" + wide, "/**/" + offer} {
		expect(t, unsupported, body)
		expect(t, unsupported, body, urlEncoded)
	}
	for _, body := range []string{"%PDF-1.7", `"text"`, "null", "tools: []", "\uFEFF\uFEFF" + offer} {
		expect(t, unsupported, body, "Content-Type: application/json")
	}
	expect(t, unsupported, `{"+AHQ-ools":[]}`, "Content-Type: application/json; charset=UTF-7")
}

func TestAmbiguousKeys(t *testing.T) {
	for body := range strings.FieldsSeq(`{"tools":[],"tools":[]} {"Tools":[]} {"toolſ":[]} {"tools":null,"t\u006fols":[]}
		{"tools":[{"name":"a","name":"b"}]} {"tools":[{"function":{"name":"a","NAME":"b"}}]} {"tools":[{"name":"a","Type":"shell"}]}
		{"tools":[{"functionDeclarations":[],"function_declarations":[]}]} {"tools":[{"FunctionDeclarations":[]}]}
		{"toolConfig":{},"tool_config":{}} {"messages":[{"content":[{"type":"text","type":"tool_addition"}]}]}
		{"input":[],"input":[]} {"requests":[{"params":{"Tools":[]}}]} {"method":"ping","method":"tools/call"}
		{"method":"tools/call","params":{"name":"a","Name":"b"}} {"name":"a","arguments":{"x":[{"y":1,"\u0079":2}]}}
		{"name":"a","arguments":"{\"x\":1,\"x\":2}"}`) {
		expect(t, ambiguous, body)
	}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return packed.String()
}

func TestCompression(t *testing.T) {
	full := offer + strings.Repeat(" ", limit-len(offer))
	for encoding, pack := range map[string]func(string) string{
		"GZIP": gzipped,
		"zstd": func(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) },
	} {
		header := "Content-Encoding: " + encoding
		packed := pack(full)
		expect(t, offered, packed, header)
		expect(t, offered, pack(offer[:5])+pack(offer[5:]), header)
		expect(t, tooLarge, pack(full+" "), header)
		// The broken end of this 1 GiB bomb is never reached.
		expect(t, tooLarge, strings.Repeat(packed, 256)+"broken", header)
		expect(t, malformed, packed[:len(packed)-1], header)
		expect(t, malformed, pack("{}")+offer, header)
		expect(t, malformed, offer, header)
		expect(t, unsupported, packed)
		expect(t, unsupported, pack(packed), header, header)
	}
	expect(t, offered, offer, "Content-Encoding: identity")
	expect(t, unsupported, offer, "Content-Encoding: br")
}

func TestLimits(t *testing.T) {
	list := func(format string) func(int) string {
		return func(n int) string {
			entries := make([]string, n)
			for i := range entries {
				entries[i] = fmt.Sprintf(format, i)
			}
			return "[" + strings.Join(entries, ",") + "]"
		}
	}
	nest := func(opener, closer string, n int) string {
		return strings.Repeat(opener, n) + "{}" + strings.Repeat(closer, n)
	}
	call := func(arguments string) string { return `{"name":"a","arguments":` + arguments + `}` }
	for name, c := range map[string]struct {
		most int
		body func(n int) string
	}{
		"bytes":      {limit, func(n int) string { return "{}" + strings.Repeat(" ", n-2) }},
		"depth":      {256, func(n int) string { return nest("[", "]", n-1) }},
		"depth text": {256, func(n int) string { return call(`"` + nest("[", "]", n-1) + `"`) }},
		"tools":      {4096, func(n int) string { return `{"tools":` + list(`{"name":"t%d"}`)(n) + `}` }},
		"batch":      {4096, func(n int) string { return `{"requests":` + list(`{"params":{"tools":[{"name":"t%d"}]}}`)(n) + `}` }},
		"calls":      {256, list(`{"method":"tools/call","params":{"name":"t%d"}}`)},
		"messages":   {4096, list(`{"jsonrpc":"2.0","method":"ping","id":%d}`)},
		"digits":     {1000, func(n int) string { return call(strings.Repeat("1", n)) }},
		"exponent":   {10000, func(n int) string { return call(fmt.Sprint("1e", n)) }},
		"values":     {1_000_000, func(n int) string { return call("[" + strings.Repeat("0,", n-2) + "0]") }},
		"wrappers":   {8, func(n int) string { return nest(`{"request":`, "}", n) }},
		"namespaces": {8, func(n int) string { return `{"tools":` + nest(`{"type":"namespace","tools":`, "}", n) + `}` }},
	} {
		if got := outcome("/", c.body(c.most)); got == tooLarge || strings.HasSuffix(got, "_body") {
			t.Errorf("%s at the limit: %s", name, got)
		}
		if got := outcome("/", c.body(c.most+1)); got != tooLarge {
			t.Errorf("%s over the limit: %.80s", name, got)
		}
	}
}

func TestBlanksAreNotAnEmptyBody(t *testing.T) {
	expect(t, unsupported, " \n", "Content-Type: application/json")
}

func TestALongListOfObjectsIsRefused(t *testing.T) {
	expect(t, "", "["+strings.Repeat("{},", 249_999)+"{}]")
	expect(t, "too_large", "["+strings.Repeat("{},", 250_000)+"{}]")
	expect(t, "too_large", `{"requests":[`+strings.Repeat("{},", 250_000)+"{}]}")
}

func TestCodeInAPromptIsNoForm(t *testing.T) {
	expect(t, "", `{"input":"import x; session = x.Session(); get('/?a=1&session=4')"}`, urlEncoded)
}
