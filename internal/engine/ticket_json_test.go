package engine

import (
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"testing"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/testutil/sample"
)

func TestAHandWrittenTicketAgreesWithEncodingJSON(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	usual := 0
	for range 20000 {
		x := sample.Of[Exchange](r, 10)
		if x.isUsual() {
			usual++
		}
		expected, err := json.Marshal(x)
		if err != nil {
			t.Fatal(err)
		}
		written := x.appendJSON(nil)
		if !reflect.DeepEqual(decodedJSON(t, written), decodedJSON(t, expected)) {
			t.Fatalf("wrote %s, want %s", written, expected)
		}
	}
	if usual < 500 {
		t.Errorf("only %d exchanges were written by hand", usual)
	}
}

func decodedJSON(t *testing.T, text []byte) (value any) {
	t.Helper()
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

func BenchmarkTicketJSON(b *testing.B) {
	x := Exchange{
		ID: "ZPRKQ3ZS7BOSTRN5DXDJ6XZ2MF", Pack: "agents", Host: "api.example.org", Path: "/v1/chat/completions",
		RequestID: "0f8b2c1e-1111-2222-3333-444455556666", Client: protocol.Client{API: "openai", Offers: true}, Proposals: true, Holds: true,
	}
	buffer := make([]byte, 0, 512)
	b.Run("by hand", func(b *testing.B) {
		for b.Loop() {
			x.appendJSON(buffer)
		}
	})
	b.Run("encoding/json", func(b *testing.B) {
		for b.Loop() {
			if _, err := json.Marshal(&x); err != nil {
				b.Fatal(err)
			}
		}
	})
}
