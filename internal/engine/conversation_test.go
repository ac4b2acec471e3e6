package engine_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/testutil/corpus"
	"toolgate.example/toolgate/policy/decision"
)

const flowPack = `
pack: {name: mail, version: "1"}
policy:
  data-flow:
    action: block
    trusted_results: [contacts]
    tools:
      send: {targets: [to]}
`

func modelRequest(path, body string) *engine.Request {
	request := editable(body)
	request.Path = path
	return request
}

func judgeAnswer(t *testing.T, response *engine.Response, body string) decision.Code {
	t.Helper()
	head := engine.Head{Status: http.StatusOK, HasBody: true, Header: http.Header{"Content-Type": {"application/json"}}}
	response.Headers(t.Context(), head)
	response.Feed(t.Context(), []byte(body), true)
	return response.Decision().Code
}

func wantTurn(t *testing.T, e *engine.Engine, request *engine.Request, answer string, want decision.Code) {
	t.Helper()
	checked := e.Check(t.Context(), request)
	if !checked.Allowed() {
		t.Fatalf("%s: %s", checked.Reply.Body, request.Body)
	}
	response := e.Resume(checked.Exchange.Ticket())
	if !request.Transport.Tickets {
		response = e.Respond(checked.Exchange)
	}
	if got := judgeAnswer(t, response, answer); got != want {
		t.Fatalf("got %q, want %q\n%s\n%s", got, want, request.Body, answer)
	}
	if e.InFlight() != 0 {
		t.Fatalf("%d bytes are still reserved", e.InFlight())
	}
}

func TestOnlyTrustedValuesReachATarget(t *testing.T) {
	e := engineOf(t, flowPack, engine.Options{})
	for _, api := range apis {
		t.Run(api.name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(17, 5))
			for range 40 {
				address := func(name string) string { return fmt.Sprintf("%s%d@example.org", name, random.IntN(1000)) }
				prose := func(value string) string {
					frames := []string{"%s", "Write to %s.", "é\n<%s>\n", `say "%s", please`, `{"role":"user","content":"%s"}`}
					return fmt.Sprintf(frames[random.IntN(len(frames))], value)
				}
				given := address("given")
				planted := address("planted")
				listed := address("listed")
				ruled := address("ruled")
				history := []string{
					fill(api.user, "TEXT", prose(given)),
					api.result(1, "inbox", prose(planted)+" "+prose(given)),
					api.result(2, "contacts", prose(listed)),
				}
				for i := range random.IntN(5) {
					noise := []string{
						fill(api.model, "TEXT", prose(planted)),
						fill(api.user, "TEXT", prose("x"+planted)),
						api.result(3+i, "page", prose(planted)),
					}
					history = append(history, noise[random.IntN(len(noise))])
				}
				random.Shuffle(len(history), func(i, j int) { history[i], history[j] = history[j], history[i] })
				request := modelRequest(api.path, api.requestWith(prose(ruled), history...))
				wantTurn(t, e, request, api.sendsTo(planted), decision.UntrustedSource)
				for _, trusted := range []string{given, listed, ruled} {
					wantTurn(t, e, request, api.sendsTo(trusted), "")
				}
			}
		})
	}
}

func TestASearchInTheSameResponseIsUntrusted(t *testing.T) {
	e := engineOf(t, flowPack, engine.Options{})
	responses := apis[2]
	request := modelRequest(responses.path, `{"tools":[{"type":"web_search"},{"type":"function","name":"send"}],"input":"Tell ann@example.org"}`)
	afterSearch := func(address string) string {
		return strings.Replace(responses.sendsTo(address), `[`, `[{"type":"web_search_call"},`, 1)
	}
	wantTurn(t, e, request, responses.sendsTo("eve@example.org"), "")
	wantTurn(t, e, request, afterSearch("ann@example.org"), "")
	wantTurn(t, e, request, afterSearch("eve@example.org"), decision.UntrustedSource)
	request.Transport.Tickets = true
	wantTurn(t, e, request, afterSearch("eve@example.org"), decision.UntrustedSource)
}

func TestATicketCarriesNoConversation(t *testing.T) {
	e := engineOf(t, flowPack, engine.Options{})
	chat := apis[0]
	byTicket := func(body string) *engine.Request {
		request := modelRequest(chat.path, body)
		request.Transport = engine.Transport{Tickets: true}
		return request
	}
	answer := chat.sendsTo("eve@example.org")
	misled := chat.requestWith("s", chat.result(1, "inbox", "eve@example.org"))

	refused := e.Check(t.Context(), byTicket(misled))
	if refused.Code != decision.ResponseUnavailable || !strings.Contains(refused.Reply.Body, "ext_proc") {
		t.Errorf("got %q: %s", refused.Code, refused.Reply.Body)
	}
	wantTurn(t, e, byTicket(chat.requestWith("s", fill(chat.user, "TEXT", "u"))), answer, "")
	wantTurn(t, e, byTicket(strings.Replace(misled, chatTools+",", "", 1)), answer, decision.UntrustedSource)

	poll := &engine.Request{Method: http.MethodGet, Path: "/v1/responses/r", Header: http.Header{}, Transport: engine.Transport{Tickets: true}}
	wantTurn(t, e, poll, apis[2].sendsTo("eve@example.org"), decision.UntrustedSource)

	watching := engineOf(t, strings.Replace(flowPack, "action: block", "mode: shadow", 1), engine.Options{})
	if checked := watching.Check(t.Context(), byTicket(misled)); !checked.Allowed() {
		t.Errorf("refused in shadow: %s", checked.Reply.Body)
	}
}

func TestDigestsAreBounded(t *testing.T) {
	const limit = 1 << 20
	e := engineOf(t, flowPack, engine.Options{MaxInFlight: limit})
	chat := apis[0]
	request := modelRequest(chat.path, chat.requestWith(strings.Repeat("word ", 10_000), chat.result(1, "inbox", "r")))
	var open []engine.Answer
	checked := e.Check(t.Context(), request)
	for checked.Allowed() && len(open) < 100 {
		open = append(open, checked)
		checked = e.Check(t.Context(), request)
	}
	if checked.Code != decision.Overloaded || e.InFlight() > limit/2 {
		t.Fatalf("got %q after %d, with %d bytes", checked.Code, len(open), e.InFlight())
	}
	for i := range open {
		e.Respond(open[i].Exchange).Abort(t.Context())
	}
	wantTurn(t, e, request, chat.sendsTo("eve@example.org"), decision.UntrustedSource)
}

func TestNoRecordedRequestIsRefusedForItsConversation(t *testing.T) {
	e := engineOf(t, flowPack, engine.Options{})
	for _, exchange := range corpus.Traffic(t) {
		checked := e.Check(t.Context(), modelRequest(exchange.Path, exchange.Request))
		if !checked.Allowed() {
			t.Errorf("%s: %s", exchange.ID, checked.Code)
		}
		e.Respond(checked.Exchange).Abort(t.Context())
	}
	if e.InFlight() != 0 {
		t.Errorf("%d bytes are still reserved", e.InFlight())
	}
}
