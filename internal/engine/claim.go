package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/identity"
	"toolgate.example/toolgate/internal/ledger"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// newClaim describes a call to the ledger. A claim may outlive its check, so it
// shares no memory with the request.
func newClaim(s *subject, call *tool.Call, needs tool.State) *ledger.Claim {
	claim := &ledger.Claim{
		ID:        s.id,
		Subject:   ledgerSubject(s),
		State:     needs,
		Continues: s.input.Continues,
		Session:   strings.Clone(s.input.Session),
		CallID:    strings.Clone(s.input.CallID),
		Arrived:   s.input.Now,
	}
	claim.Tool = strings.Clone(call.Name)
	claim.Arguments = json.RawMessage(call.JSON)
	if s.transport.Dispatch {
		claim.ID += dispatchSuffix(claim.Pack, claim.Tool, claim.Caller)
	}
	concealClaim(s, claim)
	return claim
}

// ledgerSubject says who sends a request, and where to. Stored slots are hashes
// of these fields, so their spelling is part of the stored format.
func ledgerSubject(s *subject) decision.Subject {
	sender := decision.Subject{Pack: s.pack.Name(), Caller: tool.KnownID(&s.input.Caller), CallerEmail: identity.EmailOf(&s.input.Caller)}
	if !s.transport.Dispatch { // whose address is only that of a replica
		sender.Host = strings.Clone(s.target.Hostname)
		sender.Path = strings.Clone(s.target.Normal)
	}
	if c, redacts := concealerOf(s.pack); redacts {
		sender.Path = c.Identity(sender.Path)
	}
	if s.routeMethod != "" {
		sender.Path = strictjson.Fold(sender.Path)
		if s.routeMethod != http.MethodPost {
			sender.Method = strings.Clone(s.routeMethod)
		}
	}
	return sender
}

// roundDigest stands for a call's arguments in all its rounds. It is empty if a
// key ties the rounds together, or no question of the tool's would be seen.
func roundDigest(s *subject, call *tool.Call, needs *tool.State) string {
	if len(needs.Keys) > 0 || !s.input.AnswersHaveIDs || !s.transport.showsResponses() {
		return ""
	}
	if needs.Approval != nil {
		return needs.Approval.Digest
	}
	digest := sha256.New()
	if err := json.NewEncoder(digest).Encode(call.Arguments); err != nil { // it sorts the keys
		return ""
	}
	return hex.EncodeToString(digest.Sum(nil))
}
