package protocol_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"toolgate.example/toolgate/internal/testutil/requesttest"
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
		requesttest.Expect(t, offered, offer, "Content-Type: "+label)
	}
	requesttest.Expect(t, offered, "\uFEFF \r\n"+offer)
	requesttest.Expect(t, "", "", "Content-Encoding: br")
}

func TestUnreadableBodies(t *testing.T) {
	for _, body := range []string{`{"tools":[`, offer + offer, `{"a":1,}`, "{\"a\":\"\xff\"}"} {
		requesttest.Expect(t, malformed, body)
	}
	wide := strings.Join(strings.Split(offer, ""), "\x00")
	for _, body := range []string{wide + "\x00", "\x00" + wide, "\xff\xfe" + wide + "\x00", "\xfe\xff\x00" + wide, "/**/" + offer} {
		requesttest.Expect(t, unsupported, body)
		requesttest.Expect(t, unsupported, body, urlEncoded)
	}
	for _, body := range []string{"%PDF-1.7", `"text"`, "null", "tools: []", "\uFEFF\uFEFF" + offer} {
		requesttest.Expect(t, unsupported, body, "Content-Type: application/json")
	}
	requesttest.Expect(t, unsupported, `{"+AHQ-ools":[]}`, "Content-Type: application/json; charset=UTF-7")
}

func TestAmbiguousKeys(t *testing.T) {
	for body := range strings.FieldsSeq(`{"tools":[],"tools":[]} {"Tools":[]} {"toolſ":[]} {"tools":null,"t\u006fols":[]}
		{"tools":[{"name":"a","name":"b"}]} {"tools":[{"function":{"name":"a","NAME":"b"}}]} {"tools":[{"name":"a","Type":"shell"}]}
		{"tools":[{"functionDeclarations":[],"function_declarations":[]}]} {"tools":[{"FunctionDeclarations":[]}]}
		{"toolConfig":{},"tool_config":{}} {"messages":[{"content":[{"type":"text","type":"tool_addition"}]}]}
		{"input":[],"input":[]} {"requests":[{"params":{"Tools":[]}}]} {"method":"ping","method":"tools/call"}
		{"method":"tools/call","params":{"name":"a","Name":"b"}} {"name":"a","arguments":{"x":[{"y":1,"\u0079":2}]}}
		{"name":"a","arguments":"{\"x\":1,\"x\":2}"}`) {
		requesttest.Expect(t, ambiguous, body)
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
	full := offer + strings.Repeat(" ", requesttest.Limit-len(offer))
	for encoding, pack := range map[string]func(string) string{
		"GZIP": gzipped,
		"zstd": func(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) },
	} {
		header := "Content-Encoding: " + encoding
		packed := pack(full)
		requesttest.Expect(t, offered, packed, header)
		requesttest.Expect(t, offered, pack(offer[:5])+pack(offer[5:]), header)
		requesttest.Expect(t, tooLarge, pack(full+" "), header)
		// The broken end of this 1 GiB bomb is never reached.
		requesttest.Expect(t, tooLarge, strings.Repeat(packed, 256)+"broken", header)
		requesttest.Expect(t, malformed, packed[:len(packed)-1], header)
		requesttest.Expect(t, malformed, pack("{}")+offer, header)
		requesttest.Expect(t, malformed, offer, header)
		requesttest.Expect(t, unsupported, packed)
		requesttest.Expect(t, unsupported, pack(packed), header, header)
	}
	requesttest.Expect(t, offered, offer, "Content-Encoding: identity")
	requesttest.Expect(t, unsupported, offer, "Content-Encoding: br")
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
		"bytes":      {requesttest.Limit, func(n int) string { return "{}" + strings.Repeat(" ", n-2) }},
		"depth":      {256, func(n int) string { return nest("[", "]", n-1) }},
		"depth text": {256, func(n int) string { return call(`"` + nest("[", "]", n-1) + `"`) }},
		"tools":      {4096, func(n int) string { return `{"tools":` + list(`{"name":"t%d"}`)(n) + `}` }},
		"batch":      {4096, func(n int) string { return `{"requests":` + list(`{"params":{"tools":[{"name":"t%d"}]}}`)(n) + `}` }},
		"calls":      {256, list(`{"method":"tools/call","params":{"name":"t%d"}}`)},
		"messages":   {4096, list(`{"jsonrpc":"2.0","method":"ping","id":%d}`)},
		"digits":     {1000, func(n int) string { return call(strings.Repeat("1", n)) }},
		"exponent":   {10000, func(n int) string { return call(fmt.Sprint("1e", n)) }},
		"values":     {1_000_000, func(n int) string { return call("[" + strings.Repeat("0,", n-2) + "0]") }},
		"namespace's name": {256, func(n int) string {
			return `{"tools":[{"type":"namespace","name":"` + strings.Repeat("n", n) + `","tools":[]}]}`
		}},
		"name in a namespace": {1024, func(n int) string {
			return `{"tools":[{"type":"namespace","tools":[{"name":"` + strings.Repeat("n", n) + `"}]}]}`
		}},
		"wrappers":   {8, func(n int) string { return nest(`{"request":`, "}", n) }},
		"namespaces": {8, func(n int) string { return `{"tools":` + nest(`{"type":"namespace","tools":`, "}", n) + `}` }},
	} {
		if got := requesttest.Outcome("/", c.body(c.most)); got == tooLarge || strings.HasSuffix(got, "_body") {
			t.Errorf("%s at the limit: %s", name, got)
		}
		if got := requesttest.Outcome("/", c.body(c.most+1)); got != tooLarge {
			t.Errorf("%s over the limit: %.80s", name, got)
		}
	}
}

func TestBlanksAreNotAnEmptyBody(t *testing.T) {
	requesttest.Expect(t, unsupported, " \n", "Content-Type: application/json")
}

func TestALongListOfObjectsIsRefused(t *testing.T) {
	requesttest.Expect(t, "", "["+strings.Repeat("{},", 249_999)+"{}]")
	requesttest.Expect(t, "too_large", "["+strings.Repeat("{},", 250_000)+"{}]")
	requesttest.Expect(t, "too_large", `{"requests":[`+strings.Repeat("{},", 250_000)+"{}]}")
}

func TestCodeInAPromptIsNoForm(t *testing.T) {
	requesttest.Expect(t, "", `{"input":"import x; session = x.Session(); get('/?a=1&session=4')"}`, urlEncoded)
}
