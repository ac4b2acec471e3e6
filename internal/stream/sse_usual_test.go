package stream

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAUsualFrameIsCutAsAnyOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	odd := []string{"\n", "\r", "\r\n", " ", ":", "data: ", "data:", "event: ", "id: 1", byteOrderMark, `{"tool_calls":1}`}
	usual := 0
	for range 50_000 {
		var text strings.Builder
		for _, piece := range []string{"event: ", "delta", "\n", "data: ", `{"a":1}`, "\n", "\n", "data: "} {
			if random.IntN(8) == 0 {
				text.WriteString(odd[random.IntN(len(odd))])
			}
			if random.IntN(8) != 0 {
				text.WriteString(piece)
			}
		}
		data := []byte(text.String())
		fast := sse{afterCR: random.IntN(8) == 0, hasLF: random.IntN(2) == 0, hasSpace: random.IntN(2) == 0}
		plain := fast
		size, event := fast.cutUsual(data)
		if size == 0 {
			continue
		}
		usual++
		wantSize, want, err := plain.cutAny(data, random.IntN(2) == 0)
		if size != wantSize || event != want || fast != plain || err != nil {
			t.Fatalf("%q: %d bytes and %+v, want %d, %+v and %v", data, size, event, wantSize, want, err)
		}
	}
	if usual < 5000 {
		t.Errorf("only %d frames were usual", usual)
	}
}
