package model_test

import (
	"bytes"
	"compress/gzip"
	"flag"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"toolgate.example/toolgate/policy"
)

var packs = flag.Int("packs", 80, "how many packs each law is tried on")

// forAll gives the law seeded packs, each already loaded, and requests for them.
func forAll(g *gate, count int, law func(d dice, p pack, requests []request)) {
	for seed := range *packs {
		d := seeded(seed)
		p := d.pack()
		requests := make([]request, count)
		for i := range requests {
			requests[i] = d.request()
		}
		g.load(p)
		law(d, p, requests)
		if g.t.Failed() {
			g.t.Fatalf("seed %d, pack %s", seed, plain(p.document()))
		}
	}
}

func rulingOf(d policy.Decision) ruling {
	if d.Allowed() {
		return ruling{reported: d.ShadowVerdict != ""}
	}
	var blocks []string
	for _, f := range d.Findings {
		if f.Enforced() {
			blocks = append(blocks, string(f.Code)+" "+f.Tool)
		}
	}
	return ruling{policy: d.Policy, blocks: set(blocks)}
}

func (r ruling) has(code string) bool {
	return slices.ContainsFunc(r.blocks, func(block string) bool { return strings.HasPrefix(block, code+" ") })
}

func TestTheEngineFollowsTheModel(t *testing.T) {
	g := newGate(t)
	reached := map[string]int{}
	forAll(g, 100, func(_ dice, p pack, requests []request) {
		for _, r := range requests {
			d := g.decide(r)
			want := p.rule(r, extAuthz)
			if got := rulingOf(d); !reflect.DeepEqual(got, want) || (!d.Allowed() && !want.has(string(d.Code))) {
				t.Errorf("%+v\n got %+v, as %s\nwant %+v", r, got, d.Code, want)
			}
			reached[either(d.Allowed(), either(want.reported, "shadow", "allow"), string(d.Code))]++
			reached[r.api+" "+string(d.Verdict)]++
			if slices.ContainsFunc(d.Findings, func(f policy.Finding) bool { return f.Waived != nil }) {
				reached["waived"]++
			}
		}
	})
	wanted := strings.Fields(`allow shadow waived no_pack unauthenticated malformed_body ambiguous_body unsupported_body too_large
		undeclared_tool denied_tool invalid_arguments missing_schema blocked_pattern missing_scope recipient_not_allowed condition_failed`)
	for _, api := range apis {
		wanted = append(wanted, api+" allow", either(api == "none", "allow", api+" block"))
	}
	wantReached(t, reached, wanted)
}

func wantReached(t *testing.T, reached map[string]int, wanted []string) {
	t.Helper()
	t.Log(reached)
	for _, outcome := range wanted {
		if reached[outcome] < 10 {
			t.Errorf("the generators reach %q only %d times", outcome, reached[outcome])
		}
	}
}

func (g *gate) rulings(p pack, requests []request) (all []ruling) {
	g.load(p)
	for _, r := range requests {
		all = append(all, rulingOf(g.decide(r)))
	}
	return all
}

func TestShadowChangesNoVerdict(t *testing.T) {
	g := newGate(t)
	forAll(g, 30, func(_ dice, p pack, requests []request) {
		p.shadow = false
		bare := p.withoutShadow()
		with := g.rulings(p, requests)
		without := g.rulings(bare, requests)
		bare.shadow = true
		for i, watched := range g.rulings(bare, requests) {
			if !slices.Equal(with[i].blocks, without[i].blocks) {
				t.Errorf("%+v: %+v with the rules in shadow, %+v without them", requests[i], with[i], without[i])
			}
			if !requests[i].otherHost && (watched.blocks != nil || watched.reported != (without[i].blocks != nil)) {
				t.Errorf("%+v: %+v with the pack in shadow, %+v enforced", requests[i], watched, without[i])
			}
		}
	})
}

func TestDeclaringFewerToolsNeverAllowsMore(t *testing.T) {
	g := newGate(t)
	reached := map[string]int{}
	forAll(g, 30, func(d dice, p pack, requests []request) {
		before := g.rulings(p, requests)
		p.declared = some(d, p.declared, len(p.declared)/2)
		for i, after := range g.rulings(p, requests) {
			if after.blocks == nil && before[i].blocks != nil {
				t.Errorf("%+v is allowed with only %q declared", requests[i], p.declared)
			} else if after.blocks != nil && before[i].blocks == nil {
				reached["newly blocked"]++
			}
		}
	})
	wantReached(t, reached, []string{"newly blocked"})
}

func TestSpellingAndCompressionChangeNothing(t *testing.T) {
	g := newGate(t)
	zipper := gzip.NewWriter(nil)
	encoder, err := zstd.NewWriter(nil)
	must(t, err)
	forAll(g, 20, func(d dice, _ pack, requests []request) {
		for _, r := range requests {
			sent := g.encode(r, d.respell)
			encoding := pick(d, "identity", "identity", "gzip", "zstd")
			text := sent.Body
			sent.Header.Set("Content-Encoding", encoding)
			switch encoding {
			case "gzip":
				var zipped bytes.Buffer
				zipper.Reset(&zipped)
				_, _ = zipper.Write(text) // Close reports a failure
				must(t, zipper.Close())
				sent.Body = zipped.Bytes()
			case "zstd":
				sent.Body = encoder.EncodeAll(text, nil)
			}
			got := g.Check(t.Context(), sent)
			want := g.decide(r)
			if got.Code != want.Code || !reflect.DeepEqual(rulingOf(got), rulingOf(want)) {
				t.Errorf("%s as %s\n got %+v\nwant %+v", text, encoding, got.Findings, want.Findings)
			}
		}
	})
}

func TestEveryFrontEndAgrees(t *testing.T) {
	g := newGate(t)
	fronts := g.frontEnds()
	forAll(g, 15, func(_ dice, p pack, requests []request) {
		for _, r := range requests {
			for front, ask := range fronts {
				sent := r
				if front == dispatch {
					sent.api = "call"
					if len(r.calls) != 1 || r.api == "none" {
						continue
					}
				}
				got := ask(g.encode(sent, plain))
				judged := either(r.fault != "", sent, r) // the code of an unreadable body depends on where it is sent
				engine := g.decide(judged)
				want := p.rule(judged, front)
				code := got.header.Get("X-Toolgate-Code")
				followsModel := got.passes == (want.blocks == nil) && (got.passes || want.has(code)) &&
					(!got.passes || want.reported == (got.header.Get("X-Toolgate-Shadow-Verdict") != ""))
				// Forward-auth sees no response, so there enforce_at: proposal acts as offer.
				sameCode := got.passes || code == string(engine.Code) || (front == forwardAuth && p.atProposal)
				if !followsModel || !sameCode {
					t.Errorf("%+v\n%s: %+v\nmodel: %+v\nengine: %s", r, front, got, want, engine.Code)
				}
			}
		}
	})
}
