package e2e_test

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"toolgate.example/toolgate/e2e/harness"
)

// A scene is a request, and the upstream's answer.
type scene struct {
	request
	recordedResponse
}

// playScenes sends each through Envoy, and returns toolgate once it has stopped.
func playScenes(t *testing.T, serve harness.Serve, scenes []scene) *harness.Toolgate {
	t.Helper()
	gate := harness.StartGate(t, serve, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i, _ := strconv.Atoi(r.Header.Get("X-Scene"))
		w.Header().Set("Content-Type", scenes[i].Type)
		w.WriteHeader(scenes[i].Status)
		_, _ = io.WriteString(w, scenes[i].body())
	}))
	for i, s := range scenes {
		header := http.Header{"X-Scene": {strconv.Itoa(i)}}
		maps.Copy(header, s.Header)
		s.Header = header
		gate.Proxy.Send(t, s.request)
	}
	gate.Toolgate.Stop()
	return gate.Toolgate
}

// wantReplayAsLive records under a pack in shadow, and holds a replay under the
// tight one to a live run. It returns the recording, and the refusals by kind.
func wantReplayAsLive(t *testing.T, shadow, tight string, scenes []scene) (string, map[string]int) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "recording.jsonl")
	playScenes(t, harness.Serve{Pack: shadow, Flags: []string{"--record", file}}, scenes)
	harness.WantMentions(t, replayWith(t, shadow, file).Run(t, 0), "0 of ")

	var report struct {
		Changes []struct {
			Stage, Rule string
			Now         struct{ Verdict, Code string }
			Count       int
		}
	}
	if err := json.Unmarshal([]byte(replayWith(t, tight, "--json", file).Run(t, 1)), &report); err != nil {
		t.Fatal(err)
	}
	listed := map[string]int{}
	live := map[string]int{}
	for _, change := range report.Changes {
		listed[fmt.Sprint(change.Stage, " ", change.Now.Verdict, " ", change.Now.Code, " ", change.Rule)] += change.Count
	}
	for line := range strings.Lines(playScenes(t, harness.Serve{Pack: tight}, scenes).Stdout()) {
		var d struct {
			harness.Decision
			Stage string
		}
		if err := json.Unmarshal([]byte(line), &d); err != nil {
			t.Fatal(err)
		}
		if d.Stage == "listing" {
			for _, hidden := range d.Findings {
				live["listing block "+hidden.Code+" "+hidden.Rule]++
			}
		} else if d.Verdict != "allow" {
			live[fmt.Sprint(d.Stage, " ", d.Verdict, " ", d.Code, " ", d.Findings[0].Rule)]++
		}
	}
	t.Log(live)
	if !maps.Equal(listed, live) {
		t.Errorf("replay lists\n%v\nand the live run shows\n%v", listed, live)
	}
	return file, live
}

func replayWith(t *testing.T, pack string, args ...string) harness.Command {
	return harness.Command{Args: append([]string{harness.Binary(t), "replay", "--pack", pack}, args...)}
}

func TestReplayListsWhatALiveRunShows(t *testing.T) {
	t.Parallel()
	issuer := harness.NewIssuer(t)
	pack := func(mode, policy string) string {
		return filepath.Join(harness.WriteFiles(t, map[string]string{"keys.json": issuer.JWKS, "pack.yaml": "pack: {mode: " + mode + `}
routes: [{path: "/tools/{tool}", api: rest}]
identity: {jwt: {issuer: "https://id.example.org", audience: briefings, jwks: keys.json}}
policy:` + policy}), "pack.yaml")
	}
	shadow := pack("shadow", `
  tool-validation: {declared_tools: ["*"], enforce_at: proposal}
  tool-listing: {}`)
	tight := pack("enforce", `
  tool-validation:
    declared_tools: [get_weather, sql, send, pay]
    enforce_at: proposal
    schemas: {get_weather: {properties: {city: {type: string}}}}
  argument-validation: {}
  tool-security: {rules: [{tools: [sql], pattern: drop}]}
  tool-access: {tools: {send: {scopes: [send]}}}
  approval: {tools: {pay: {when: args.cents > 100}}}
  tool-listing: {pins: {sql: "sha256:`+strings.Repeat("0", 64)+`"}}`)

	answer := func(text string) recordedResponse {
		return recordedResponse{Status: http.StatusOK, Type: "application/json", Text: text}
	}
	sender := issuer.Token(t, harness.Claims{"sub": "a", "scope": "send", "pin": "SECRET"})
	reader := issuer.Token(t, harness.Claims{"sub": "b"})
	rpc := func(token, method, params, result string) scene {
		return scene{request{
			Path: "/mcp?key=SECRET", Header: http.Header{"Authorization": {"Bearer " + token}},
			Body: `{"jsonrpc":"2.0","id":1,"method":"` + method + `","params":` + params + `}`,
		}, answer(`{"jsonrpc":"2.0","id":1,"result":` + result + `}`)}
	}
	call := func(token, tool, arguments string) scene {
		return rpc(token, "tools/call", `{"name":"`+tool+`","arguments":`+arguments+`}`, `{"content":[{"type":"text","text":"SECRET"}]}`)
	}
	listing := `{"tools":[{"name":"get_weather"},{"name":"sql"},{"name":"send"},{"name":"shell"}]}`
	file, refusals := wantReplayAsLive(t, shadow, tight, []scene{
		{request{Body: offerAfter("SECRET", declared)}, answer(wholeCall(declared))},
		{request{Body: offer(undeclared)}, answer(wholeCall(undeclared))},
		{request{Body: offer("send")}, answer(wholeCall("send"))}, // refused at the offer, so not again at the proposal
		{request{Body: `{"tools":[{"type":"mcp","server_url":"https://u:SECRET@mcp.example.org/?k=SECRET","authorization":"SECRET"}]}`}, answer("{}")},
		{request{Body: `{"messages":"SECRET`}, answer("{}")},
		{request{Path: "/tools/sql", Body: `{"query":"drop it"}`}, answer("{}")},
		call(sender, "send", "{}"), call(reader, "send", "{}"),
		call(sender, declared, `{"city":"Bern"}`), call(sender, declared, `{"city":1}`),
		call(sender, "pay", `{"cents":5}`), call(sender, "pay", `{"cents":500}`),
		call(issuer.Token(t, harness.Claims{"sub": "c", "exp": 1}), "sql", "{}"),
		rpc(sender, "tools/list", "{}", listing), rpc(reader, "tools/list", "{}", listing),
	})
	if len(refusals) != 12 {
		t.Errorf("got %d kinds of refusal, want 12", len(refusals))
	}
	if text := harness.ReadFile(t, file); strings.Contains(text, "SECRET") || strings.Contains(text, sender) {
		t.Errorf("the recording holds a secret:\n%s", text)
	}
}

func TestReplayOfRecordedTraffic(t *testing.T) {
	t.Parallel()
	var scenes []scene
	var names []string
	for _, e := range recordedTraffic(t) {
		scenes = append(scenes, scene{request{Path: e.Path, Body: e.Request}, e.recordedResponse})
		names = append(names, e.tools()...)
	}
	var half []string
	// A recording has a remote server's path only if its pack spells that out.
	var servers []string
	for i, name := range sortedSet(names) {
		if i%2 == 0 {
			half = append(half, strconv.Quote(name))
		}
		if strings.HasPrefix(name, "mcp:") {
			servers = append(servers, strconv.Quote(name))
		}
	}
	shadow := harness.WritePack(t, "pack: {mode: shadow}\npolicy: {tool-validation: {allow_undeclared: true, enforce_at: proposal, "+
		"declared_tools: ["+strings.Join(servers, ", ")+"]}}")
	for _, stage := range []string{"offer", "proposal"} {
		tight := harness.WritePack(t, "policy:\n  tool-validation: {enforce_at: "+stage+", declared_tools: ["+strings.Join(half, ", ")+"]}\n"+
			"  tool-security: {rules: [{pattern: '[0-9]'}]}")
		if _, refusals := wantReplayAsLive(t, shadow, tight, scenes); len(refusals) < 2 {
			t.Errorf("only %v was refused", refusals)
		}
	}
}

func TestRecordingOutlivesACutAndStopsWhenFull(t *testing.T) {
	t.Parallel()
	pack := harness.WritePack(t, weatherPack)
	file := filepath.Join(harness.WriteFiles(t, map[string]string{"r": `{"toolgate_recording":1,"ti`}), "r")
	scenes := make([]scene, 20)
	for i := range scenes {
		scenes[i] = scene{plainOffer(declared), recordedResponse{Status: http.StatusOK}}
	}
	served := playScenes(t, harness.Serve{Pack: pack, Flags: []string{"--record", file, "--record-max", "2000"}}, scenes)
	if said := strings.Count(served.Stderr(), "the recording is full"); said != 1 || len(served.Decisions()) != len(scenes) {
		t.Errorf("it said %d times that it is full, and made %d decisions", said, len(served.Decisions()))
	}
	if info, err := os.Stat(file); err != nil || info.Size() > 2000 {
		t.Errorf("got %v, %v", info, err)
	}
	replayed := replayWith(t, pack, file).Start(t)
	if status := replayed.Wait(); status != 0 {
		t.Errorf("exit status %d", status)
	}
	harness.WantMentions(t, replayed.Stderr(), "r:1: warning: the line is cut short")

	replayWith(t, pack, os.DevNull).Run(t, 2)
	harness.Replace(t, file, served.Stdout())
	refused := replayWith(t, pack, file).Start(t)
	if status := refused.Wait(); status != 2 {
		t.Errorf("exit status %d", status)
	}
	harness.WantMentions(t, refused.Stderr(), "r:1: not a recording: it is a decision log")
}
