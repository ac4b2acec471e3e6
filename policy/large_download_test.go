package policy_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

func download(path, contentType, body string) exchange {
	x := answered("", contentType, body).at(path)
	x.request.Method = http.MethodGet
	return x
}

func (x exchange) withLength() exchange {
	x.header.Set("Content-Length", strconv.Itoa(len(x.body)))
	return x
}

func TestLargeJSONFlowsUnlessToolsAreOffered(t *testing.T) {
	rows := `{"rows":[` + strings.Repeat(`{"text":"a \"tool_calls\": \u00e9","score":NaN},`, 300) + `{}]`
	ways := func(body string) []exchange {
		return []exchange{
			download("/v1/files/a/content", typeJSON, body),
			download("/v1/files/a/content", "application/octet-stream", body),
			download("/v1/big", typeJSON, body).withLength(),
			answered(`{"messages":[]}`, typeJSON, body).withLength(),
		}
	}
	for _, pack := range []string{onlyNames, noDropping} {
		engine := engineWith(t, policy.Options{MaxBody: 4096}, "pack.yaml", pack)
		for _, body := range []string{rows + "}", "[" + rows + "}," + rows + "}]", strings.Repeat(`{"a":1}`+"\n", 900)} {
			for _, x := range ways(body) {
				x.cutEveryWay(t, engine, "allow")
			}
		}
		call := chatWhole("shell", "{}")[1:]
		for _, body := range []string{
			rows + "," + call,
			"{" + strings.TrimSuffix(call, "}") + "," + rows[1:] + "}",
			rows + "}\n{" + call,
			rows + "," + strings.Replace(call, "tool_calls", "tool_c\xffalls", 1),
			rows + `,"content":[{"type":"tool_use","name":"shell"}]}`,
		} {
			for _, x := range ways(body) {
				if got := x.cutEveryWay(t, engine, "unreadable_response"); strings.Contains(got.body, "shell") {
					t.Errorf("%s: the call was released", x.request.Path)
				}
			}
		}
		answered(offer("sql"), typeJSON, rows+"}").withLength().cutEveryWay(t, engine, "unreadable_response")
	}
}

func TestASmallDownloadIsStillDeniedAsOne(t *testing.T) {
	call := chatWhole("shell", "{}")
	for _, x := range []exchange{download("/v1/files/a/content", typeJSON, call).withLength(), download("/v1/responses/a", typeJSON, call)} {
		if got := x.cutEveryWay(t, engineFor(t, onlyNames), "undeclared_tool"); got.status != http.StatusForbidden {
			t.Errorf("%s: the status is %d", x.request.Path, got.status)
		}
	}
}
