package protocol_test

import (
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/testutil/requesttest"
)

const (
	urlEncoded = "Content-Type: application/x-www-form-urlencoded"
	multipart  = "Content-Type: multipart/form-data; boundary=b"
)

func upload(disposition string) string {
	return "--b\r\nContent-Disposition: form-data; name=\"purpose\"\r\n\r\nbatch\r\n" +
		"--b\r\nContent-Disposition: form-data; " + disposition + "\r\n\r\n" + offer + "\xff\x00\r\n--b--\r\n"
}

func TestOrdinaryForms(t *testing.T) {
	requesttest.Expect(t, "", "grant_type=authorization_code&scope=tools&session_state=1&redirect_uri=https%3A%2F%2Fa.example", urlEncoded)
	requesttest.Expect(t, "", `{"input":"hammers & tools. Also; functions"}`, urlEncoded)
	requesttest.Expect(t, "", upload(`name="file"; filename="tools.jsonl"`), multipart)
	requesttest.Expect(t, "", upload(`name="timestamp_granularities[]"`), multipart)
	requesttest.Expect(t, "", "--b\r\nContent-Type: application/json\r\n\r\n{}\r\n--b--", "Content-Type: multipart/related; boundary=b")
	requesttest.Expect(t, offered, offer, "Content-Type: application/json", "Content-Type: application/json")
}

func TestFormsThatMayCarryTools(t *testing.T) {
	for field := range strings.FieldsSeq("tools functions mcp_servers session arguments jsonrpc tools[0][name] session.tools Tools [tools] %74ools%5B%zz") {
		requesttest.Expect(t, ambiguous, "a=1&"+field+"=x", urlEncoded)
		requesttest.Expect(t, ambiguous, upload(`name="`+field+`"`), multipart)
	}
	for _, disposition := range []string{`name=tools`, `name="a"; name="tools"`, `name*=utf-8''%74ools`, `name*0="to"; name*1="ols"`, `name="to\ols"`} {
		requesttest.Expect(t, ambiguous, upload(disposition), multipart)
	}
}

func TestBodiesThatAreBothFormAndJSON(t *testing.T) {
	const both = `{"a":"&tools[0][name]=a&"}`
	requesttest.Expect(t, "", both, "Content-Type: application/json")
	requesttest.Expect(t, ambiguous, both, urlEncoded)
	requesttest.Expect(t, ambiguous, both, urlEncoded, "Content-Type: application/json")
	requesttest.Expect(t, ambiguous, both, "Content-Type: application/json, application/x-www-form-urlencoded")
	requesttest.Expect(t, ambiguous, upload(`name="tools"`), urlEncoded+"; a=b", multipart)
	requesttest.Expect(t, ambiguous, `{"a":"--b"}`, multipart)
	requesttest.Expect(t, unsupported, "x"+offer, urlEncoded)
}

func TestBrokenMultipart(t *testing.T) {
	whole := upload(`name="file"`)
	requesttest.Expect(t, malformed, strings.TrimSuffix(whole, "--b--\r\n"), multipart)
	requesttest.Expect(t, malformed, "x"+offer+"\r\n"+whole, multipart)
	requesttest.Expect(t, malformed, whole, "Content-Type: multipart/form-data")
}
