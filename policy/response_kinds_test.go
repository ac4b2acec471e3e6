package policy_test

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/policy"
)

const explaining = "pack: {on_blocked_proposal: explain}" + noDropping

func (x exchange) at(path string) exchange {
	x.request.Path = path
	return x
}

func TestOneJSONAnswerIsDeniedAsOne(t *testing.T) {
	call := chatWhole("shell", "{}")
	for _, x := range []exchange{
		answered(offer("sql"), typeJSON, call).at("/upstream/v1/chat/completions"),
		answered(offer("sql"), "", call).at("/upstream/v1/chat/completions"),
		answered(offer("sql"), typeJSON, call).at("/v1beta/models/stream-1:generateContent"),
		answered(streamRequest, typeJSON, call),
	} {
		if got := x.cutEveryWay(t, engineFor(t, noDropping), "denied_tool"); got.status != http.StatusForbidden {
			t.Errorf("%s: the status is %d", x.request.Path, got.status)
		}
		if got := x.cutEveryWay(t, engineFor(t, explaining), "denied_tool"); !json.Valid([]byte(got.body)) || !strings.Contains(got.body, `"content":"Blocked`) {
			t.Errorf("%s: got %s", x.request.Path, got.body)
		}
	}
}

func TestEmbeddingsPassAtAnySizeAndHideNoCall(t *testing.T) {
	engine := engineWith(t, policy.Options{MaxBody: 4096}, "pack.yaml", noDropping)
	vectors := `{"model":"delta","texts":["a \"tool_calls\": \u00e9\\"],"data":[` + strings.Repeat(`{"embedding":"AADeltaAA"},`, 500) + `{}]`
	embedded := func(body string) exchange { return answered(`{"input":"a"}`, typeJSON, body).at("/v1/embeddings") }
	embedded(vectors+"}").cutEveryWay(t, engine, "allow")
	for _, call := range []string{
		chatWhole("shell", "{}")[1:], `"tool\u005fcalls" :[{"name":"shell"}]}`, `"content":[{"type":"tool_use","name":"shell"}]}`,
		geminiCall(`{"name":"shell"}`)[1:], "\"\n\n" + sse(chatWhole("shell", "{}")),
	} {
		if got := embedded(vectors+","+call).cutEveryWay(t, engine, "unreadable_response"); strings.Contains(got.body, "shell") {
			t.Errorf("released %s", call)
		}
	}
}

func TestDownloads(t *testing.T) {
	const file = "application/octet-stream"
	engine := engineFor(t, explaining)
	for _, text := range []string{"id: 1\nname: {x}\n", "data: {a: 1}\n", "id: 1\ndelta: {x}\n", "data: \"a\"\nname: {x}\n"} {
		answered("", file, text).cutEveryWay(t, engine, "allow")
	}
	fine := `{"response":{"body":` + chatWhole("sql", "{}") + "}}\n"
	got := answered("", file, fine+strings.Replace(fine, "sql", "shell", 1)+fine).cutEveryWay(t, engine, "denied_tool")
	if rest, ok := strings.CutPrefix(got.body, fine); !ok || !strings.HasPrefix(rest, `{"error":`) || !json.Valid([]byte(rest)) {
		t.Errorf("got %s", got.body)
	}
}

func TestChatInsideBedrockEndsWithoutADoneMarker(t *testing.T) {
	stream := awsFrames(asChunk, "", chatText, "", chatPiece(0, "0", "a", "shell", "{}"), "", chatEnd(0))
	got := answered(streamRequest, awsStreamType, stream).cutEveryWay(t, engineFor(t, explaining), "denied_tool")
	if strings.Count(got.body, `"bytes"`) != 3 || strings.Contains(got.body, base64.StdEncoding.EncodeToString([]byte("[DONE]"))) {
		t.Errorf("got %q", got.body)
	}
}

func TestABodyInPlaceOfAnMCPResultIsWithheld(t *testing.T) {
	engine := engineFor(t, sentMustBeTrue)
	for _, c := range [][2]string{{typeJSON, `{"secret":1}`}, {"text/plain", "secret"}, {"image/png", "secret"}, {typeJSON, rpcResult("2", `{"secret":1}`)}} {
		got := fromMCP(mcpCall("send", "{}"), c[0], c[1]).cutEveryWay(t, engine, "unreadable_response")
		if strings.Contains(got.body, "secret") || !strings.Contains(got.body, `"id":1`) {
			t.Errorf("got %s", got.body)
		}
		fromMCP(mcpCall("read", "{}"), c[0], c[1]).cutEveryWay(t, engine, "allow")
	}
	fromMCP(mcpCall("send", "{}"), typeJSON, `{"jsonrpc":"2.0","id":null,"error":{"code":-32700}}`).cutEveryWay(t, engine, "allow")
	fromMCP(mcpCall("send", "{}"), typeSSE, "id: 1\ndata:\n\n").cutEveryWay(t, engine, "allow")
}
