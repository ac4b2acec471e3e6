package authz

import (
	"net/http"
	"testing"

	"toolgate.example/toolgate/internal/engine"
)

func TestAsksForNoCompressionUnlessThatBreaksASignature(t *testing.T) {
	const sigV4 = "AWS4-HMAC-SHA256 Credential=id/20260101/us-east-1/bedrock/aws4_request, SignedHeaders="
	for _, c := range []struct {
		authorization, path string
		reads, want         bool
	}{
		{"Bearer key", "/", true, true},
		{"Bearer key", "/", false, false},
		{sigV4 + "host;x-amz-date, Signature=0", "/", true, true},
		{sigV4 + "accept-encoding;host, Signature=0", "/", true, false},
		{"", "/?X-Amz-SignedHeaders=host", true, true},
		{"", "/?X-Amz-SignedHeaders=accept-encoding%3Bhost", true, false},
	} {
		request := &engine.Request{Path: c.path, Header: http.Header{"Authorization": {c.authorization}}}
		set := allow(&engine.Answer{Exchange: engine.Exchange{Proposals: c.reads}}, request).GetOkResponse().GetHeaders()
		if asked := set[len(set)-1].GetHeader().GetKey() == "accept-encoding"; asked != c.want {
			t.Errorf("%+v: set %v", c, set)
		}
	}
}
