package proxy_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/proxy"
)

func TestWholeAnswersAreJudged(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, client *http.Client) {
		g := start(t, setup{}, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Toolgate-Effect", "impossible")
			w.Header().Set("Request-Id", "r1")
			send(w, "application/json", completion(r.URL.RawQuery))
		})
		allowed := g.post(client, chatPath+"?search", offer("search"))
		equal(t, "the body", allowed.text(t), completion("search"))
		equal(t, "the verdict", allowed.Header.Get("X-Toolgate-Verdict"), "allow")
		equal(t, "a forged effect", allowed.Header.Get("X-Toolgate-Effect"), "")
		equal(t, "the upstream's body", g.requests()[0].body, offer("search"))

		proposed := g.post(client, chatPath+"?shell", offer("search"))
		equal(t, "the status", proposed.StatusCode, http.StatusForbidden)
		equal(t, "the verdicts", strings.Join(proposed.Header["X-Toolgate-Verdict"], ","), "block")
		equal(t, "the upstream's id", proposed.Header.Get("Request-Id"), "r1")
		contains(t, proposed.text(t), "undeclared_tool")

		offered := g.post(client, chatPath, offer("shell"))
		equal(t, "the status", offered.StatusCode, http.StatusForbidden)
		equal(t, "the count of requests", len(g.requests()), 2)
	})
}

func TestStreamsFlowAndEndAtADeniedCall(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, client *http.Client) {
		next := make(chan string)
		cancelled := make(chan bool, 2)
		g := start(t, setup{}, func(w http.ResponseWriter, r *http.Request) {
			sendEvents(w, "")
			for {
				select {
				case text := <-next:
					sendEvents(w, text)
				case <-r.Context().Done():
					cancelled <- true
					return
				}
			}
		})
		stream := g.post(client, chatPath, offer("search"), "Accept-Encoding", "gzip, br")
		equal(t, "accept-encoding", g.requests()[0].Header.Get("Accept-Encoding"), "identity")
		next <- textData
		stream.expect(t, textData)
		next <- callData("shell") + doneData
		rest := stream.text(t)
		contains(t, rest, "undeclared_tool")
		equal(t, "that the call came", strings.Contains(rest, `"arguments"`), false)
		<-cancelled

		stream = g.post(client, chatPath, offer("search"))
		next <- callData("search") + doneData
		stream.expect(t, callData("search")+doneData)
		must(t, stream.Body.Close())
		<-cancelled
	})
}

func TestCompressedAnswersAreJudgedAndKeepTheirBytes(t *testing.T) {
	compress := func(text string) string {
		var out bytes.Buffer
		w := gzip.NewWriter(&out)
		_, _ = io.WriteString(w, text)
		_ = w.Close()
		return out.String()
	}
	onEachProtocol(t, func(t *testing.T, client *http.Client) {
		g := start(t, setup{}, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Encoding", "gzip")
			send(w, "application/json", compress(completion(r.URL.RawQuery)))
		})
		equal(t, "the body", g.post(client, chatPath+"?search", offer("search")).text(t), compress(completion("search")))
		denied := g.post(client, chatPath+"?shell", offer("search"))
		equal(t, "the encoding", denied.Header.Get("Content-Encoding"), "")
		contains(t, denied.text(t), "undeclared_tool")
		equal(t, "an unread body", g.post(client, "/files/a?x", "{}").text(t), compress(completion("x")))
		equal(t, "accept-encoding", g.requests()[2].Header.Get("Accept-Encoding"), "")
	})
}

func TestTrailersPassAndNoTypeIsGuessed(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, client *http.Client) {
		g := start(t, setup{}, func(w http.ResponseWriter, _ *http.Request) {
			w.Header()["Content-Type"] = nil
			w.Header().Set("Trailer", "Checksum")
			_, _ = io.WriteString(w, completion("search"))
			w.Header().Set("Checksum", "abc")
		})
		for _, path := range []string{chatPath, "/files/a"} {
			response := g.post(client, path, offer("search"))
			equal(t, "the body", response.text(t), completion("search"))
			equal(t, "the type", response.Header.Get("Content-Type"), "")
			equal(t, "the trailers", strings.Join(response.Trailer["Checksum"], ","), "abc")
		}
	})
}

func TestAStreamThatBreaksOffBreaksTheClients(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, client *http.Client) {
		g := start(t, setup{}, func(w http.ResponseWriter, _ *http.Request) {
			sendEvents(w, textData+callData("search"))
			panic(http.ErrAbortHandler)
		})
		body, err := io.ReadAll(g.post(client, chatPath, offer("search")).Body)
		equal(t, "that it failed", err != nil, true)
		equal(t, "the body", string(body), textData)
	})
}

func TestAHeldCallThatStallsEndsWithAnError(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, client *http.Client) {
		g := start(t, setup{options: engine.Options{MaxHold: 50 * time.Millisecond}}, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.RawQuery == "whole" {
				send(w, "application/json", `{"choices":`)
			} else {
				sendEvents(w, callData("search"))
			}
			<-r.Context().Done()
		})
		contains(t, g.post(client, chatPath, offer("search")).text(t), "unreadable_response")
		equal(t, "the status", g.post(client, chatPath+"?whole", offer("search")).StatusCode, http.StatusBadGateway)
	})
}

func TestAQuietUpstreamOutlastsTheClientsTimeout(t *testing.T) {
	const timeout = 300 * time.Millisecond
	onEachProtocol(t, func(t *testing.T, client *http.Client) {
		t.Parallel()
		g := start(t, setup{config: proxy.Config{ClientTimeout: timeout}}, func(w http.ResponseWriter, _ *http.Request) {
			for range 2 {
				time.Sleep(2 * timeout)
				sendEvents(w, textData)
			}
		})
		equal(t, "the body", g.post(client, chatPath, offer("search")).text(t), textData+textData)
	})
}

func TestAClientThatStopsReadingIsEnded(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, client *http.Client) {
		ended := make(chan bool, 1)
		g := start(t, setup{config: proxy.Config{ClientTimeout: 200 * time.Millisecond}}, func(w http.ResponseWriter, r *http.Request) {
			for r.Context().Err() == nil {
				send(w, "application/octet-stream", strings.Repeat("x", 1<<16))
			}
			ended <- true
		})
		client.Timeout = 0
		g.open(client, http.MethodGet, "/files/a", nil)
		eventually(t, "the upstream was cut off", func() bool { return len(ended) == 1 })
	})
}

func TestADownloadPastTheLimitFlows(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, client *http.Client) {
		large := `{"data":[` + strings.Repeat("0.5,", 100_000) + `1]}`
		g := start(t, setup{options: engine.Options{MaxBody: 200 << 10}}, func(w http.ResponseWriter, _ *http.Request) {
			send(w, "application/json", large)
		})
		equal(t, "the body", g.post(client, chatPath, `{"model":"m","messages":[]}`).text(t), large)
		eventually(t, "all memory is free", func() bool { return g.engine.InFlight() == 0 })
	})
}

func TestADenialIsPushedOnAnSSESession(t *testing.T) {
	const endpoint = "event: endpoint\ndata: /messages?sessionId=1\n\n"
	onEachProtocol(t, func(t *testing.T, client *http.Client) {
		g := start(t, setup{}, func(w http.ResponseWriter, r *http.Request) {
			sendEvents(w, endpoint)
			<-r.Context().Done()
		})
		stream := g.open(client, http.MethodGet, "/sse", nil, "Accept", "text/event-stream")
		stream.expect(t, endpoint)
		equal(t, "the status", g.post(client, "/messages?sessionId=1", toolCall("shell")).StatusCode, http.StatusAccepted)
		stream.expect(t, "event: message\n")
		g.proxy.Drain()
		contains(t, stream.text(t), "undeclared_tool")
	})
}

func TestADrainEndsOnlyStreamsThatListen(t *testing.T) {
	onEachProtocol(t, func(t *testing.T, client *http.Client) {
		finish := make(chan bool)
		g := start(t, setup{}, func(w http.ResponseWriter, r *http.Request) {
			sendEvents(w, textData)
			select {
			case <-finish:
				sendEvents(w, doneData)
			case <-r.Context().Done():
			}
		})
		listening := g.open(client, http.MethodGet, "/files/events", nil)
		listening.expect(t, textData)
		turn := g.post(client, chatPath, offer("search"))
		g.proxy.Drain()
		equal(t, "the rest", listening.text(t), "")
		close(finish)
		equal(t, "the turn", turn.text(t), textData+doneData)
	})
}
