package model_test

import (
	"bytes"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	authv3 "github.com/envoyproxy/go-control-plane/envoy/service/auth/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"toolgate.example/toolgate/extauthz"
	core "toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpapi"
	"toolgate.example/toolgate/internal/testutil/identitytest"
	"toolgate.example/toolgate/policy"
)

type frontEnd string

const (
	extAuthz    frontEnd = "ext_authz"
	forwardAuth frontEnd = "forward-auth"
	dispatch    frontEnd = "dispatch"
)

// A gate is the real engine, under one pack after another.
type gate struct {
	*policy.Engine
	t      *testing.T
	dir    string
	tokens map[caller]string
}

func newGate(t *testing.T) *gate {
	g := &gate{t: t, dir: t.TempDir(), tokens: map[caller]string{{}: "a-vendor's-key"}}
	issuer := identitytest.New(t)
	must(t, os.WriteFile(filepath.Join(g.dir, "keys.json"), []byte(issuer.JWKS()), 0o600))
	for _, c := range append([]caller{forger}, callers[1:]...) {
		g.tokens[c] = either(c.forged, identitytest.New(t), issuer).Sign(object{
			"iss": issuerURL, "aud": "tools", "exp": 1 << 35, "sub": c.id, "scope": c.scope, "groups": only(c.group != "", list{c.group}),
		})
	}
	var err error
	g.Engine, err = policy.NewEngine(g.compile(`{"policy":{"tool-validation":{}}}`), policy.Options{})
	must(t, err)
	t.Cleanup(func() { must(t, g.Close()) })
	return g
}

func (g *gate) compile(text string) []*policy.Pack {
	path := filepath.Join(g.dir, "pack.yaml")
	must(g.t, os.WriteFile(path, []byte(text), 0o600))
	packs, err := policy.Load(path)
	must(g.t, err)
	return packs
}

func (g *gate) load(p pack) { must(g.t, g.Reload(g.compile(plain(p.document())))) }

func (g *gate) encode(r request, write func(any) string) policy.Request {
	path, value := r.wire()
	return policy.Request{
		Method: http.MethodPost, Host: either(r.otherHost, "other.example.org", host), Path: path,
		Header: http.Header{"Authorization": {"Bearer " + g.tokens[r.caller]}, "Content-Type": {"application/json"}},
		Body:   []byte(either(r.fault != "", unreadable[r.fault], write(value))),
	}
}

func (g *gate) decide(r request) policy.Decision { return g.Check(g.t.Context(), g.encode(r, plain)) }

// An answer is what a front end told its proxy or application.
type answer struct {
	passes bool
	header http.Header
}

// frontEnds serves the engine in each way.
func (g *gate) frontEnds() map[frontEnd]func(policy.Request) answer {
	server := grpc.NewServer(extauthz.ServerOptions()...)
	extauthz.NewServer(g.Engine).Register(server)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(g.t, err)
	go func() { _ = server.Serve(listener) }() // a failure shows in the checks
	g.t.Cleanup(server.Stop)
	connection, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	must(g.t, err)
	g.t.Cleanup(func() { must(g.t, connection.Close()) })

	handler := httpapi.NewHandler((*core.Engine)(g.Engine), http.NotFoundHandler(), nil)
	post := func(path string, r policy.Request) *httptest.ResponseRecorder {
		sent := httptest.NewRequestWithContext(g.t.Context(), r.Method, path, bytes.NewReader(r.Body))
		got := httptest.NewRecorder()
		sent.Host = r.Host
		sent.Header = r.Header
		handler.ServeHTTP(got, sent)
		return got
	}
	return map[frontEnd]func(policy.Request) answer{
		forwardAuth: func(r policy.Request) answer {
			got := post("/authz"+r.Path, r)
			return answer{got.Code/100 == 2, got.Header()}
		},
		dispatch: func(r policy.Request) answer {
			got := post("/v1/calls", r)
			return answer{bytes.HasPrefix(got.Body.Bytes(), []byte(`{"verdict":"allow"`)), got.Header()}
		},
		extAuthz: func(r policy.Request) answer {
			got, err := authv3.NewAuthorizationClient(connection).Check(g.t.Context(), &authv3.CheckRequest{
				Attributes: &authv3.AttributeContext{Request: &authv3.AttributeContext_Request{Http: &authv3.AttributeContext_HttpRequest{
					Method: r.Method, Host: r.Host, Path: r.Path, RawBody: r.Body,
					Headers: map[string]string{"authorization": r.Header.Get("Authorization"), "content-type": r.Header.Get("Content-Type")},
				}}},
			})
			must(g.t, err)
			header := http.Header{}
			for _, option := range append(got.GetOkResponse().GetResponseHeadersToAdd(), got.GetDeniedResponse().GetHeaders()...) {
				header.Set(option.GetHeader().GetKey(), option.GetHeader().GetValue()+string(option.GetHeader().GetRawValue()))
			}
			return answer{got.GetStatus().GetCode() == 0, header}
		},
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
