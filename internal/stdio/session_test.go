package stdio

import (
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestMessagesKeepTheirOrderAndAnswersFindTheirRequests(t *testing.T) {
	const count = 200
	r := newRig(t, testPack)
	sent := []string{ask(`"init"`, "initialize")}
	for i := range count {
		sent = append(sent, call(strconv.Itoa(i), []string{"read", "count"}[i%2], "{}"))
	}
	r.client.say(strings.Join(sent, "\n"))
	for _, text := range sent {
		r.server.hears(text)
	}
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(count) {
		answer := structured(strconv.Itoa(i), "{}")
		if i%2 == 0 {
			r.returns(answer)
			continue
		}
		r.server.say(answer)
		r.client.hearsOf(`"id":`+strconv.Itoa(i)+",", "invalid_result")
	}
}

func TestTheServerAsksWithIDsOfItsOwn(t *testing.T) {
	r := newRig(t, testPack)
	r.passes(call("1", "count", "{}"))
	r.returns(`{"jsonrpc":"2.0","method":"notifications/progress","params":{"progress":1}}`)
	for _, method := range []string{"sampling/createMessage", "roots/list", "elicitation/create"} {
		r.returns(ask("1", method))
		r.passes(result("1", `{"role":"assistant","content":{"type":"text","text":"yes"}}`))
	}
	r.returns(`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"what?"}}`)
	r.returns(structured("1", `{"total":1}`))
}

func TestBatches(t *testing.T) {
	r := newRig(t, testPack)
	r.client.say(batch(call("1", "read", "{}"), call("2", "shell", "{}")))
	r.client.hearsOf(`[{"jsonrpc":"2.0","id":1,`, `"id":2,`, "undeclared_tool")
	r.client.say(batch(ask("1", "ping"), ask("1", "tools/list")))
	r.client.hearsOf("its own id")

	r.passes(batch(ask("1", "ping"), ask("2", "ping")))
	r.returns(batch(result("1", "{}"), result("2", "{}")))

	r.passes(batch(ask("3", "tools/list"), ask("4", "ping"), ask("5", "ping")))
	r.server.say(result("4", "{}"))
	r.server.say(batch(result("3", listing), result("99", listing)))
	r.passes(cancel("5"))
	r.client.hearsOf(`"id":3`, `"id":4`, `"read"`, "!shell", "!99")
}

func TestAReusedIDWaitsForItsTurn(t *testing.T) {
	r := newRig(t, testPack)
	r.passes(call("1", "count", "{}"))
	r.client.say(ask("1", "ping"))
	r.passes(ask(`"1"`, "ping"))
	r.returns(result(`"1"`, "{}"))
	r.server.say(structured("1", "{}"))
	r.client.hearsOf("invalid_result")
	r.server.hears(ask("1", "ping"))
	r.returns(result("1", "{}"))
}

func TestALateAnswerToACancelledCallIsStillJudged(t *testing.T) {
	r := newRig(t, testPack)
	r.passes(call("1", "count", "{}"))
	r.passes(cancel("1"))
	r.client.say(ask("1", "ping"))
	r.client.hearsOf("its own id")
	r.server.say(structured("1", "{}"))
	r.client.hearsOf("invalid_result")
}

func TestNoSpellingOfAnAnswerEscapesTheRules(t *testing.T) {
	const bad = `"result":{"content":[],"structuredContent":{"secret":1}}`
	for _, members := range []string{
		`"id":"1",` + bad,
		`"id":1.0,` + bad,
		`"ID":1,` + bad,
		`"id":1,"method":"ping",` + bad,
		`"id":2,"id":1,` + bad,
		`"id":1,"result":null,` + bad,
		`"id":1,"method":"ping","res\u0000ult":{"secret":1},"error":{}`,
	} {
		t.Run(members, func(t *testing.T) {
			r := newRig(t, testPack)
			r.passes(call("1", "count", "{}"))
			r.passes(ask("2", "ping"))
			r.server.say(`{"jsonrpc":"2.0",` + members + `}`)
			r.client.hearsOf(`"id":1,`, "Blocked by toolgate", "!secret")
		})
	}
}

func TestWhatIsNoMessageNeverReachesTheClient(t *testing.T) {
	r := newRig(t, testPack)
	r.passes(ask("1", "ping"))
	for _, text := range []string{
		"Server listening on stdio", "[INFO] ready", "{broken", "42", "[]", "\x00\xff",
		`{"level":30,"id":1,"msg":"a log line"}`, result("7", "{}"), result("null", "{}"),
		`{"jsonrpc":"2.0","id":1,"method":"ping","res\u0000ult":{}}`,
	} {
		r.server.say(text)
	}
	r.returns(result("1", `{"value":NaN}`))
	r.server.say(result("1", "{}"))
	r.isQuiet()

	r.passes(call("2", "read", "{}"))
	r.server.say(result("2", "{oops}"))
	r.client.hearsOf(`"id":2,`, "unreadable_response", "not JSON", `"effect":"unknown"`)
}

func TestWhatIsNotJSONNeverReachesTheServer(t *testing.T) {
	r := newRig(t, testPack)
	for _, text := range []string{"a=b", `{"jsonrpc":"2.0",`, ask("1", "ping") + call("2", "shell", "{}")} {
		r.client.say(text)
		r.client.hearsOf(`"id":null`, "malformed_body")
	}
	r.client.say(call("3", "read", "{oops}"))
	r.client.hearsOf(`"id":3,`, "malformed_body")
	r.isQuiet()
}

func TestLineEndings(t *testing.T) {
	r := newRig(t, testPack)
	r.client.say(byteOrderMark + ask("1", "ping") + "\r\n\r\n \t\n")
	r.server.hears(ask("1", "ping"))
	r.server.say("\n" + byteOrderMark + result("1", "{}") + "\r")
	r.client.hears(result("1", "{}"))

	r.client.say(call("2", "read", "{\"a\":\r"+ask("3", "ping")+"\r}"))
	r.server.hearsOf(`"id":2`, "!\r")
	r.server.say(`{"jsonrpc":"2.0","method":"note","params":` + "\r" + result("2", "{}") + "\r}")
	r.client.hearsOf("note", "!\r")
}

func TestMessagesPastTheLimit(t *testing.T) {
	r := newRig(t, testPack)
	padded := func(size int) string { return `{"text":"` + strings.Repeat("x", size) + `"}` }
	room := testLimit - len(call("1", "read", padded(0)))
	r.passes(call("1", "read", padded(room)))
	for _, size := range []int{room + 1, 5 * testLimit} {
		r.client.say(call("2", "read", padded(size)))
		r.client.hearsOf(`"id":2,`, "too_large")
	}

	large := padded(5 * testLimit)
	r.server.say(`{"jsonrpc":"2.0","method":"sampling/createMessage","params":` + large + `,"id":8}`)
	r.server.hearsOf(`"id":8,`, `"error"`)
	r.returns(ask("9", "roots/list"))
	r.client.say(result("9", large))
	r.server.hearsOf(`"id":9,`, "too_large")
	r.server.say(result("1", large))
	r.client.hearsOf(`"id":1,`, "--max-body", `"effect":"unknown"`)
	r.isQuiet()
}

func TestSkimmingFindsWhatParsingDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var value func(depth int) string
	value = func(depth int) string {
		switch kind := random.IntN(4); {
		case depth == 0 || kind == 0:
			piece := []string{`"`, `\`, `}`, `],"id":5`, "é"}[random.IntN(5)]
			quoted, _ := json.Marshal(strings.Repeat(piece, random.IntN(maxSkimmedString)))
			return string(quoted)
		case kind == 1:
			return "[" + value(depth-1) + ", 1]"
		default:
			return `{"id": ` + value(depth-1) + `, "method": ` + value(depth-1) + "}"
		}
	}
	for range 300 {
		text := result(`"a\"b"`, value(3))
		if random.IntN(2) == 0 {
			text = batch(call("7", "read", value(3)), text)
		}
		cut := random.IntN(len(text))
		skimmed := skim([]byte(text[:cut]))
		skimmed.write([]byte(text[cut:]))
		got := skimmed.line().messages
		want := parseLine([]byte(text)).messages
		if len(got) != len(want) {
			t.Fatalf("got %d messages of %s", len(got), text)
		}
		for i := range want {
			got[i].text = want[i].text
			if got[i] != want[i] {
				t.Fatalf("got %+v, want %+v", got[i], want[i])
			}
		}
	}
}
