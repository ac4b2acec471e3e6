package extproc

import (
	"math/rand/v2"
	"testing"

	corev3 "github.com/envoyproxy/go-control-plane/envoy/config/core/v3"
	procv3 "github.com/envoyproxy/go-control-plane/envoy/service/ext_proc/v3"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
)

func TestDecodeDropsOnlyTheMetadataOfAChunk(t *testing.T) {
	parts := []*procv3.ProcessingRequest{
		{Request: &procv3.ProcessingRequest_ResponseBody{ResponseBody: &procv3.HttpBody{Body: []byte("data")}}},
		{Request: &procv3.ProcessingRequest_ResponseBody{ResponseBody: &procv3.HttpBody{EndOfStream: true}}},
		{Request: &procv3.ProcessingRequest_RequestBody{RequestBody: &procv3.HttpBody{Body: []byte("{}")}}},
		{Request: &procv3.ProcessingRequest_ResponseHeaders{ResponseHeaders: &procv3.HttpHeaders{}}},
		{MetadataContext: &corev3.Metadata{FilterMetadata: map[string]*structpb.Struct{"a": {}}}},
		{ProtocolConfig: &procv3.ProtocolConfiguration{}},
		{ObservabilityMode: true},
	}
	random := rand.New(rand.NewPCG(1, 2))
	dropped := 0
	for range 5000 {
		var encoded []byte
		for range random.IntN(4) {
			encoded, _ = proto.MarshalOptions{}.MarshalAppend(encoded, parts[random.IntN(len(parts))])
		}
		if random.IntN(8) == 0 {
			encoded = encoded[:random.IntN(len(encoded)+1)]
		}
		want := new(procv3.ProcessingRequest)
		wantErr := proto.Unmarshal(encoded, want)
		got, err := decode(encoded)
		if want.GetResponseBody() != nil && want.MetadataContext != nil && got.MetadataContext == nil {
			want.MetadataContext = nil
			dropped++
		}
		if (err == nil) != (wantErr == nil) || (err == nil && !proto.Equal(got, want)) {
			t.Fatalf("%x: %v and %v, want %v and %v", encoded, got, err, want, wantErr)
		}
	}
	if dropped == 0 {
		t.Error("no chunk was spared its metadata")
	}
}
