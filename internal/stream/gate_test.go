package stream

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
)

// feed writes a body in chunks, and calls each for every frame. It overwrites each chunk afterwards, as a caller may.
func feed(g *Gate, body string, chunkSize func() int, each func(Event)) (released string, err error) {
	var out strings.Builder
	for last := false; !last; {
		chunk := []byte(body[:min(len(body), chunkSize())])
		body = body[len(chunk):]
		last = body == ""
		g.Write(chunk, last)
		for {
			event, isWhole, err := g.Next()
			if err != nil {
				return out.String(), err
			}
			if !isWhole {
				break
			}
			each(event)
		}
		clear(chunk)
		out.WriteString(take(g))
	}
	return out.String(), nil
}

func take(g *Gate) string {
	released := g.Take()
	return string(released.Bytes())
}

func awsFrames(events ...Event) string { return string((&aws{}).encode(trail{}, events, false)) }

func TestEventsAreTheSameHoweverTheBodyIsCut(t *testing.T) {
	a := Event{Data: `{"a":1}`}
	b := Event{Data: `{"b":"}\""}`}
	named := Event{Name: "e", Data: a.Data}
	irregular := Event{Data: a.Data, Irregular: true}
	const midLine = "id: data: {\"delta\":1}\ndata: x\n\n"
	for name, c := range map[string]struct {
		media   Media
		body    string
		framing Framing
		want    []Event
	}{
		"events":             {MediaSSE, "event: e\ndata: " + a.Data + "\n\n: ping\ndata: " + b.Data + "\n\n", SSE, []Event{named, b}},
		"CRLF":               {MediaSSE, "event: e\r\ndata: " + a.Data + "\r\n\r\n", SSE, []Event{named}},
		"two lines":          {MediaSSE, "data: {\ndata: }\n\n", SSE, []Event{{Data: "{\n}"}}},
		"no blank line":      {MediaSSE, "data: x\n", SSE, []Event{{Data: "x", Unended: true}}},
		"a lost space":       {MediaSSE, "data: x\n\ndata:y\n\n", SSE, []Event{{Data: "x"}, {Data: "y", LostSpace: true}}},
		"mixed line ends":    {MediaSSE, "id: 1\rdata: " + a.Data + "\n\n", SSE, []Event{irregular}},
		"a byte order mark":  {MediaSSE, byteOrderMark + "data: " + a.Data + "\n\n", SSE, []Event{irregular}},
		"JSON with no field": {MediaSSE, a.Data + "\n\n", SSE, []Event{irregular}},
		"data in mid-line":   {MediaSSE, midLine, SSE, []Event{{Data: "x", MidLineData: midLine}}},
		"events as JSON":     {MediaJSON, "data: " + a.Data + "\n\n", SSE, []Event{a}},
		"lines":              {MediaLines, a.Data + "\n" + b.Data + "\n", JSON, []Event{a, b}},
		"an array":           {MediaJSON, " [" + a.Data + ",\r\n" + b.Data + "]", JSONArray, []Event{a, b}},
		"AWS":                {MediaAWS, awsFrames(named, named), AWS, []Event{named, named}},
		"AWS with no label":  {MediaOther, awsFrames(named), AWS, []Event{named}},
		"a file":             {MediaOther, "%PDF " + a.Data, Opaque, nil},
		"a file like JSON":   {MediaOther, `{"a":1} {prose}`, JSON, []Event{a}},
	} {
		t.Run(name, func(t *testing.T) {
			for size := 1; size <= len(c.body); size++ {
				g := New(c.media, true)
				var got []Event
				released, err := feed(g, c.body, func() int { return size }, func(event Event) {
					if event.Data != "" {
						got = append(got, event)
					}
					g.Release()
				})
				if err != nil || released != c.body || !slices.Equal(got, c.want) || g.Framing() != c.framing {
					t.Fatalf("in chunks of %d: framing %d, events %+v, released %q, %v", size, g.Framing(), got, released, err)
				}
			}
		})
	}
}

func TestBrokenFramesAreErrors(t *testing.T) {
	frame := awsFrames(Event{Name: "e", Data: "payload"})
	for body, media := range map[string]Media{
		frame[:len(frame)-1]:                            MediaAWS,
		strings.Replace(frame, "payload", "poyload", 1): MediaAWS,
		"\x00\x00\x00\x00":                              MediaAWS,
		"data: {}\n{\"a\":1}\n\n":                       MediaSSE,
	} {
		g := New(media, false)
		if released, err := feed(g, body, func() int { return 3 }, func(Event) { g.Release() }); err == nil || released != "" {
			t.Errorf("%q released %q, with %v", body, released, err)
		}
	}
}

func TestBulkFlowsUntilACallMayBegin(t *testing.T) {
	for body, passes := range map[string]bool{
		`{"data":[{"type":"float","text":"tool_calls"}]}`: true,
		`{"data":[],"tool_calls":[]}`:                     false,
		`{"data":[],"tool\u005fcalls":[]}`:                false,
		`{"data":[{"type":"tool_use"}]}`:                  false,
		"{\"data\":\"\n\"}":                               false,
	} {
		g := New(MediaJSON, true)
		g.ExpectBulk()
		released, err := feed(g, body, func() int { return 1 }, func(Event) { g.Release() })
		if (err == nil) != passes || (released == body) != passes || !strings.HasPrefix(released, `{"data"`) {
			t.Errorf("%s released %q, with %v", body, released, err)
		}
	}
}

// A gate does what two plain strings would, whatever it compresses.
func TestAGateAgreesWithAPlainModel(t *testing.T) {
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		var body strings.Builder
		for i := range 300 {
			fmt.Fprintf(&body, "data: %d%s\n\n", i, strings.Repeat("x", random.IntN(1<<random.IntN(17))))
		}
		g := New(MediaSSE, false)
		var want, held []byte
		got, err := feed(g, body.String(), func() int { return 1 + random.IntN(1<<random.IntN(18)) }, func(event Event) {
			frame := "data: " + event.Data + "\n\n"
			switch random.IntN(20) {
			case 0, 1:
				g.Release()
				want = append(append(want, held...), frame...)
				held = nil
			case 2:
				g.PassAhead()
				want = append(want, frame...)
			case 3:
				g.DropHeld()
				g.Drop()
				held = nil
			case 4:
				g.Rewrite("new")
				g.Hold()
				held = append(held, "data: new\n\n"...)
			default:
				g.Hold()
				held = append(held, frame...)
			}
		})
		if err != nil || got != string(want) || g.Held() != len(held) {
			t.Fatalf("seed %d: released %d of %d bytes, and holds %d of %d (%v)", seed, len(got), len(want), g.Held(), len(held), err)
		}
	}
}

func TestHeldEventsAreSmallAndLeaveInPieces(t *testing.T) {
	var body bytes.Buffer
	for i := range 10000 {
		fmt.Fprintf(&body, "data: {\"envelope\":\"%s\",\"delta\":\"%d\"}\n\n", strings.Repeat("the same", 30), i)
	}
	g := New(MediaSSE, false)
	if _, err := feed(g, body.String(), func() int { return 999 }, func(Event) { g.Hold() }); err != nil || g.Size() > body.Len()/20 {
		t.Fatalf("%d bytes take %d (%v)", body.Len(), g.Size(), err)
	}
	g.Release()
	released := g.Take()
	for piece := range released.Pieces() {
		if len(piece) > BlockSize || !bytes.Equal(piece, body.Next(len(piece))) {
			t.Fatalf("a piece of %d bytes is too long, or has changed", len(piece))
		}
	}
	if body.Len() > 0 {
		t.Errorf("%d bytes are missing", body.Len())
	}
}

// opened is a gate that has released the first frames of a body, and holds the rest.
func opened(media Media, body string, released int) *Gate {
	g := New(media, false)
	g.Write([]byte(body), false)
	for frame := 0; ; frame++ {
		if _, isWhole, _ := g.Next(); !isWhole {
			return g
		}
		if frame < released {
			g.Release()
		} else {
			g.Hold()
		}
	}
}

func TestAnEventIsInsertedOnlyWhereItChangesNoOther(t *testing.T) {
	for name, c := range map[string]struct {
		gate *Gate
		want string
	}{
		"before what is held":     {opened(MediaSSE, "data: 1\n\ndata: 2\n\ndata: 3", 1), "data: 1\n\ndata: new\n\n"},
		"at the start":            {opened(MediaSSE, "data: 1\n\n", 0), "data: new\n\n"},
		"before a mark":           {opened(MediaSSE, byteOrderMark+"data: 1\n\n", 0), ""},
		"before a possible mark":  {opened(MediaSSE, "", 0), ""},
		"after a carriage return": {opened(MediaSSE, "data: 1\r\rdata", 1), "data: 1\r\r"},
		"in JSON":                 {opened(MediaJSON, `[{"a":1}`, 2), `[{"a":1}`},
	} {
		inserted := c.gate.InsertEvent(Event{Data: "new"})
		if got := take(c.gate); got != c.want || inserted != strings.Contains(c.want, "new") {
			t.Errorf("%s: released %q", name, got)
		}
	}
}

func TestAnEndingKeepsTheBodyWellFormed(t *testing.T) {
	const array = `[{"a":1},{"b":2}`
	for want, g := range map[string]*Gate{
		`[{}]`:            opened(MediaJSON, array, 0),
		` [{}]`:           opened(MediaJSON, " "+array, 1),
		`[{"a":1},{}]`:    opened(MediaJSON, array, 2),
		`[{"a":1}, {}]`:   opened(MediaJSON, `[{"a":1}, {"b":2}`, 3),
		"{\"a\":1}\n{}\n": opened(MediaLines, `{"a":1}{"b"`, 1),
		"data: 1\n\ndata: {}\n\ndata: [DONE]\n\n": opened(MediaSSE, "data: 1\n\ndata: 2\n\nda", 1),
	} {
		g.End([]Event{{Data: "{}"}, {Data: DoneMarker}}, true)
		if got := take(g); got != want || g.Size() != 0 {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMediaOf(t *testing.T) {
	for label, want := range map[string]Media{
		"Text/Event-Stream; charset=utf-8":    MediaSSE,
		"application/json, text/event-stream": MediaSSE,
		"application/vnd.amazon.eventstream":  MediaAWS,
		"application/x-ndjson":                MediaLines,
		"application/problem+json":            MediaJSON,
		"image/png; note=json":                MediaJSON,
		"audio/mpeg":                          MediaBinary,
		"":                                    MediaOther,
	} {
		if got := MediaOf(http.Header{"Content-Type": {label}}); got != want {
			t.Errorf("%q is %d, want %d", label, got, want)
		}
	}
}
