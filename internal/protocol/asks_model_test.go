package protocol_test

import (
	"net/http"
	"testing"

	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/strictjson"
)

func TestOnlyAModelsPathOrShapeAsksAModel(t *testing.T) {
	for _, c := range []struct {
		path, body string
		want       bool
	}{
		{"/api/users", `{"user":{"name":"bob","password":"x"}}`, false},
		{"/graphql", `{"query":"mutation","variables":{"input":{"password":"x"}}}`, false},
		{"/register", `{"client_secret":"x"}`, false},
		{"/login", `null`, false},
		{"/api/v1/sessions", `{"password":"x"}`, false},
		{"/cars", `{"model":"T","password":"x"}`, false},
		{"/orders", `{"input":{"role":"user","password":"x"}}`, false},
		{"/llm/v1/files", `null`, true},
		{"/openai/deployments/d/audio/transcriptions", `null`, true},
		{"/model/m/invoke", `{"new":"x"}`, true},
		{"/v1/projects/p/locations/l/publishers/google/models/m:predict", `{}`, true},
		{"/any", `{"messages":[{"role":"user","content":"x"}]}`, true},
		{"/any", `{"model":"m","input":"x"}`, true},
		{"/any", `{"requests":[{"params":{"contents":[{"parts":[]}]}}]}`, true},
	} {
		body, err := strictjson.ParseLenient(c.body)
		if err != nil {
			t.Fatal(err)
		}
		var request protocol.Request
		request.Body = body
		if got := protocol.AsksModel(&request, &protocol.Source{Method: http.MethodPost, Path: c.path}); got != c.want {
			t.Errorf("%s %s: got %v", c.path, c.body, got)
		}
	}
}
