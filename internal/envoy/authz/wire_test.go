package authz

import (
	"bytes"
	"math/rand/v2"
	"net/http"
	"reflect"
	"strings"
	"testing"

	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/policy/decision"
)

type source struct{ *rand.Rand }

func seeded(seed int) source { return source{rand.New(rand.NewPCG(1, uint64(seed)))} }

func (s source) oneOf(texts ...string) string { return texts[s.IntN(len(texts))] }

// text is empty, short, or long enough for a length of two or three bytes.
func (s source) text() string {
	return strings.Repeat(s.oneOf("a", "é", ",%", "Z-", "\n"), []int{0, 1, 3, 64, 127, 128, 20000}[s.IntN(7)])
}

func (s source) headerName() (name string) {
	for range s.IntN(4) {
		name += s.oneOf("content-length", "x-toolgate-", ":path", "-", "a", "_", "9", "é", " ", strings.Repeat("long", 20))
	}
	return name
}

func (s source) check() *authv3.CheckRequest {
	request := &authv3.AttributeContext_HttpRequest{
		Id: s.text(), Method: s.text(), Path: s.text(), Host: s.text(), Query: s.text(), Body: s.text(), RawBody: []byte(s.text()),
		Size: s.Int64N(300) - 1, Headers: map[string]string{}, HeaderMap: &corev3.HeaderMap{},
	}
	for range s.IntN(20) {
		request.Headers[s.headerName()] = s.text()
		request.HeaderMap.Headers = append(request.HeaderMap.Headers, &corev3.HeaderValue{Key: s.headerName(), Value: s.text(), RawValue: []byte(s.text())})
	}
	if s.IntN(10) == 0 {
		request = nil
	}
	token, _ := structpb.NewStruct(map[string]any{"issuer": map[string]any{"sub": s.text()}})
	return &authv3.CheckRequest{Attributes: &authv3.AttributeContext{
		Source: &authv3.AttributeContext_Peer{Principal: s.text(), Service: s.text()}, Destination: &authv3.AttributeContext_Peer{Principal: s.text()},
		Request:           &authv3.AttributeContext_Request{Http: request},
		ContextExtensions: map[string]string{s.oneOf("pack", "hosts", "other"): s.text()},
		MetadataContext:   &corev3.Metadata{FilterMetadata: map[string]*structpb.Struct{"envoy.filters.http.jwt_authn": token}},
	}}
}

func TestReadingInPlaceEqualsDecoding(t *testing.T) {
	var reader wireReader
	for seed := range 500 {
		check := seeded(seed).check()
		wire, _ := proto.Marshal(check)
		reader.reset()
		if err := reader.read(wire); err != nil {
			t.Fatal(err)
		}
		got := *reader.request()
		want := *attributesOf(check).request()
		sameBody := bytes.Equal(got.Body, want.Body)
		clear(wire) // nothing but the body may point into it
		got.Body = nil
		want.Body = nil
		if !sameBody || !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d:\ngot  %.80v\nwant %.80v", seed, got, want)
		}
	}
}

func FuzzReadingInPlace(f *testing.F) {
	for seed := range 8 {
		wire, _ := proto.Marshal(seeded(seed).check())
		f.Add(wire)
		f.Add(wire[:len(wire)/2])
	}
	f.Fuzz(func(t *testing.T, wire []byte) {
		var reader, shed wireReader
		var check authv3.CheckRequest
		if rest, err := withoutBody(bytes.NewReader(wire), len(wire)); err == nil && shed.read(rest) == nil && len(shed.text)+len(shed.Body) > 0 {
			t.Fatal("a body was kept")
		}
		if err := reader.read(wire); proto.Unmarshal(wire, &check) == nil {
			if got, want := reader.attributes, attributesOf(&check); err != nil || !bytes.Equal(got.Body, want.Body) ||
				!bytes.Equal(got.text, want.text) || got.Path != want.Path || got.Peer != want.Peer {
				t.Fatalf("%v\ngot  %+v\nwant %+v", err, got, want)
			}
		}
	})
}

func TestAnEncodedAllowEqualsTheMessage(t *testing.T) {
	for seed := range 500 {
		s := seeded(seed)
		d := &engine.Answer{
			Decision: decision.Decision{
				Verdict: decision.Allow, ID: s.text(), Pack: s.text(),
				Details: decision.Details{RequestedTools: []string{s.text(), s.text()}, UndeclaredTools: []string{s.text()}},
			},
			Exchange: engine.Exchange{ID: s.text(), Proposals: s.IntN(2) == 0},
			RunsOnce: s.IntN(2) == 0, TokenHeader: s.headerName(),
		}
		request := &engine.Request{Header: http.Header{http.CanonicalHeaderKey(s.headerName()): {""}}}
		var got authv3.CheckResponse
		if err := proto.Unmarshal(encodeAllow(d, request), &got); err != nil || !proto.Equal(&got, allow(d, request)) {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}
