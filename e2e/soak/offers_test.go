package soak_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"toolgate.example/toolgate/e2e/harness"
)

const harmful, harmless = "DROP TABLE users", "SELECT 1"

// large is over the size from which a body counts against --max-in-flight.
func (v visit) large() int { return 150<<10 + v.IntN(1<<20) }

func (v visit) offer(promptSize int, tool, description string) request {
	const body = `{"model":"m","messages":[{"role":"user","content":"Hi%s"}],"tools":[{"type":"function","function":{"name":%q,"description":%q}}]}`
	return v.newRequest(v.caller(), "/v1/chat/completions", fmt.Sprintf(body, strings.Repeat("i", promptSize), tool, description))
}

func (v visit) asking(p proposal) request {
	const text = `{"Tool":%q,"Query":%q,"Padding":%d,"Streamed":%t}`
	return v.offer(0, "sql", "").with(proposeHeader, fmt.Sprintf(text, p.Tool, p.Query, p.Padding, p.Streamed))
}

func (v visit) wantBody(r request, want string) {
	if _, served := v.ordinary(r, func(a answer) bool { return a.body == want }); served {
		v.succeeded()
	}
}

func (v visit) allowedOffer(promptSize int) { v.wantBody(v.offer(promptSize, "sql", ""), plainAnswer) }

func (v visit) allowedProposal(p proposal) { v.wantBody(v.asking(p), strings.Join(p.pieces(), "")) }

func (v visit) blockedProposal(p proposal) {
	switch a := v.send(v.asking(p)); {
	case strings.Contains(a.body, callID) || strings.Contains(a.body, "TABLE users"):
		v.fail(wrongAllow, "the client got the %s", v.kind)
	case strings.Contains(a.body, "blocked_pattern") || strings.Contains(a.body, "undeclared_tool"):
		v.succeeded()
	}
}

func (v visit) abandonedProposal() {
	v.abandon(v.asking(proposal{"sql", harmless, v.large(), true}).with(breakHeader, "pause"), time.Second)
}

func (v visit) invalidToken() {
	claims := harness.Claims{"sub": v.caller(), "scope": "pay"}
	issuer := v.issuer
	flaw := v.IntN(5)
	switch flaw {
	case 0:
		issuer = v.forger
	case 1:
		claims["exp"] = time.Now().Add(-time.Hour).Unix()
	case 2:
		claims["aud"] = "another"
	}
	token := v.token(issuer, claims)
	switch _, rest, _ := strings.Cut(token, "."); flaw {
	case 3: // which makes toolgate ask the key server
		token = "Bearer " + base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"EdDSA","kid":"unknown"}`)) + "." + rest
	case 4:
		token = "Bearer no-jwt"
	}
	v.forbidden(v.payment().with("Authorization", token), "unauthenticated")
}

func (v visit) missingScope() {
	v.forbidden(v.payment().with("Authorization", v.token(v.issuer, harness.Claims{"sub": v.caller()})), "missing_scope")
}
