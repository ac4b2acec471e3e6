package identity

import (
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/testutil/identitytest"
	"toolgate.example/toolgate/internal/tool"
)

func TestIs(t *testing.T) {
	callers := []tool.Caller{{}, {ID: "anonymous"}, {ID: "group:dba"}, {ID: "ada", Groups: []string{"dba"}}}
	for who, want := range map[string][]bool{
		"anonymous": {true, false, false, false},
		"anon*":     {false, true, false, false},
		"*":         {false, true, true, true},
		"":          {false, false, false, false},
		"ada":       {false, false, false, true},
		"group:dba": {false, false, false, true},
		"group:*":   {false, false, false, true},
		"*dba":      {false, false, true, false},
	} {
		for at, caller := range callers {
			if got := caller.Is(glob.New(who)); got != want[at] {
				t.Errorf("%+v is %q: got %v", caller, who, got)
			}
		}
	}
	if callers[0].Name() != tool.Anonymous || callers[3].Name() != "ada" {
		t.Error("wrong names")
	}
}

func TestSourcesInOrder(t *testing.T) {
	issuer := identitytest.New(t)
	config := trusting(static(issuer.JWKS()))
	config.Peers = []string{"spiffe://news/*"}
	i := New(config)
	e := bearing(issuer.Sign(claims(nil)))
	e.Claims = object{"sub": "bo"}
	e.Peer = "spiffe://news/agent"
	wantCaller(t, i, e, start, "ada")
	e.Header = bearing(issuer.Sign(claims(object{"exp": 1}))).Header
	wantError(t, i, e, start, ErrUnauthenticated, "expired")
	e.Header = bearing("sk-vendor").Header
	wantCaller(t, i, e, start, "bo")
	e.Claims = object{"scope": "send"}
	wantCaller(t, i, e, start, "spiffe://news/agent")
	e.Peer = "spiffe://gateway"
	if caller := wantCaller(t, i, e, start, ""); !reflect.DeepEqual(caller, tool.Caller{}) {
		t.Errorf("an anonymous caller has %+v", caller)
	}
}

func TestScopesAndGroups(t *testing.T) {
	issuer := identitytest.New(t)
	for _, c := range []struct {
		groupsClaim    string
		claims         object
		scopes, groups []string
	}{
		{"", object{"scope": "b  a b", "groups": []any{"x", true, "y"}}, []string{"a", "b"}, []string{"x", "y"}},
		{"", object{"scp": []any{"b", "a"}, "groups": "Data Team"}, []string{"a", "b"}, []string{"Data Team"}},
		{"", object{"scope": []any{"c"}, "scp": "a b"}, []string{"a", "b", "c"}, nil},
		{"realm.roles", object{"realm": object{"roles": []any{"x"}}, "groups": "y"}, nil, []string{"x"}},
		{"realm.roles", object{"realm": object{"roles": []any{"x"}}, "realm.roles": "y"}, nil, []string{"y"}},
		{"realm.roles", object{"realm": "x", "scope": true}, nil, nil},
	} {
		config := trusting(static(issuer.JWKS()))
		config.GroupsClaim = c.groupsClaim
		for _, e := range []Evidence{bearing(issuer.Sign(claims(c.claims))), {Claims: claims(c.claims)}} {
			got := wantCaller(t, New(config), e, start, "ada")
			if !slices.Equal(got.Scopes, c.scopes) || !slices.Equal(got.Groups, c.groups) {
				t.Errorf("%v: got scopes %q and groups %q", c.claims, got.Scopes, got.Groups)
			}
		}
	}
}

func TestGrants(t *testing.T) {
	i := New(Config{Peers: []string{"*"}, Grants: []Grant{
		{"a*", []string{"write", "read"}}, {"group:dba", []string{"drop", "read"}}, {tool.Anonymous, []string{"browse"}},
	}})
	for _, c := range []struct {
		e    Evidence
		want []string
	}{
		{Evidence{Claims: object{"sub": "ada", "groups": "dba", "scope": "x"}}, []string{"drop", "read", "write", "x"}},
		{Evidence{Peer: "agent"}, []string{"read", "write"}},
		{Evidence{Peer: "group:dba"}, nil},
		{Evidence{}, []string{"browse"}},
	} {
		if got := must(i.Identify(t.Context(), c.e, start)); !slices.Equal(got.Scopes, c.want) {
			t.Errorf("%+v: got %q, want %q", c.e, got.Scopes, c.want)
		}
	}
	shared := []string{"z", "y", "", "", ""}
	i.Grant(tool.Caller{ID: "ada", Scopes: shared[:2]})
	if !slices.Equal(shared, []string{"z", "y", "", "", ""}) {
		t.Errorf("Grant changed its argument to %q", shared)
	}
}

func TestCallersOutliveTheRequestsMemory(t *testing.T) {
	buffer := []byte("ada")
	text := unsafe.String(&buffer[0], len(buffer)) //nolint:gosec // stands for a reused request buffer
	i := New(Config{Peers: []string{"*"}})
	peer := wantCaller(t, i, Evidence{Peer: text}, start, "ada")
	user := wantCaller(t, i, Evidence{Claims: object{"sub": text, text: []any{text, 1.9e9}}}, start, "ada")
	copy(buffer, "eve")
	want := object{"sub": "ada", "ada": []any{"ada", json.Number("1900000000")}}
	if peer.ID != "ada" || user.ID != "ada" || !reflect.DeepEqual(user.Claims, want) {
		t.Errorf("got %+v and %+v", peer, user)
	}
}

func TestHeaderForms(t *testing.T) {
	issuer := identitytest.New(t)
	token := issuer.Sign(claims(nil))
	foreign := identitytest.New(t).Sign(claims(object{"iss": issuerName + ".evil.test"}))
	const refused = "refused"
	for _, c := range []struct {
		name   string
		values []string
		want   string
	}{
		{"Authorization", []string{"bEARER  " + token + " "}, "ada"},
		{"Authorization", []string{"Bearer\t" + token}, "ada"},
		{"Authorization", []string{token}, ""},
		{"Authorization", []string{"Bearer " + foreign}, ""},
		{"Authorization", []string{"Bearer a.b.c"}, ""},
		{"Authorization", []string{"Bearer"}, ""},
		{"Authorization", []string{"AWS4-HMAC-SHA256 Credential=a, SignedHeaders=b, Signature=c"}, ""},
		{"Authorization", []string{"Bearer sk-1", "Bearer " + foreign}, ""},
		{"Authorization", []string{"Bearer sk-1", "Bearer " + token}, refused},
		{"Authorization", []string{"Bearer " + token + ",Bearer sk-1"}, refused},
		{"X-tool.Caller", []string{token}, "ada"},
		{"X-tool.Caller", []string{"Bearer " + token}, "ada"},
		{"X-tool.Caller", []string{"ada"}, ""},
		{"X-tool.Caller", []string{"x, " + token}, refused},
	} {
		config := trusting(static(issuer.JWKS()))
		config.JWT.Header = c.name
		e := Evidence{Header: http.Header{c.name: c.values}}
		if c.want == refused {
			wantError(t, New(config), e, start, ErrUnauthenticated, "send it once")
		} else {
			wantCaller(t, New(config), e, start, c.want)
		}
	}
}

func TestCommonPathsAllocateNothing(t *testing.T) {
	issuer := identitytest.New(t)
	config := trusting(static(issuer.JWKS()))
	config.Grants = []Grant{{tool.Anonymous, []string{"browse"}}}
	i := New(config)
	for name, e := range map[string]Evidence{
		"no header": {Peer: "unlisted"}, "vendor key": bearing("sk-1"), "known token": bearing(issuer.Sign(claims(nil))),
	} {
		if count := testing.AllocsPerRun(10, func() { must(i.Identify(t.Context(), e, start)) }); count != 0 {
			t.Errorf("%s: %v allocations", name, count)
		}
	}
}
