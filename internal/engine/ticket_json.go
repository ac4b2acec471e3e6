package engine

import (
	"encoding/json"

	"toolgate.example/toolgate/internal/strictjson"
)

// appendJSON encodes the exchange. The usual one, of a request to a model, is
// written by hand, since encoding/json would cost a tenth of such a check. A
// property test holds the two equal.
func (x *Exchange) appendJSON(out []byte) []byte {
	if !x.isUsual() {
		content, _ := json.Marshal(*x) // the claims came from JSON, and the rest is plain
		return append(out, content...)
	}
	out = append(out, `{"id":`...)
	out = strictjson.AppendQuote(out, x.ID)
	out = append(out, `,"pack":`...)
	out = strictjson.AppendQuote(out, x.Pack)
	out = strictjson.AppendText(out, "host", x.Host)
	out = strictjson.AppendText(out, "path", x.Path)
	out = strictjson.AppendText(out, "request", x.RequestID)
	out = strictjson.AppendText(out, "trace", x.Trace)
	out = strictjson.AppendText(out, "api", x.API)
	out = appendFlag(out, "offers", x.Offers)
	out = appendFlag(out, "streams", x.Streams)
	out = strictjson.AppendText(out, "caller", x.Caller)
	out = appendFlag(out, "proposals", x.Proposals)
	out = appendFlag(out, "holds", x.Holds)
	out = appendFlag(out, "optional", x.Optional)
	return append(out, '}')
}

// isUsual reports whether all is unset that appendJSON does not write by hand.
func (x *Exchange) isUsual() bool {
	hasGrants := len(x.Scopes) > 0 || len(x.Groups) > 0 || len(x.Claims) > 0 || !x.Baseline.IsZero()
	hasOddTools := len(x.Aliases) > 0 || len(x.OtherNames) > 0 || x.StoredTools
	speaksRPC := len(x.Requests) > 0 || x.Batch || x.Sessionless || x.IsRPC
	readsServer := x.Messages || x.Listens || x.Tool != "" || x.Metadata != "" || x.ResultOptional || x.Redacts != ""
	keepsState := x.Store != "" || x.ErrorBodies || x.Round != "" || x.OwnTools || x.Fetches || x.Mark != Mark{}
	limitsStandIns := x.BlockedTurns != 0 || x.KeptHistory || x.DropsArguments
	hasExtras := x.UnseenTurn || x.Operation != nil
	return !hasExtras && !limitsStandIns && !hasGrants && !hasOddTools && !speaksRPC && !readsServer && !keepsState
}

// appendFlag adds a member, after a comma, unless it is false.
func appendFlag(out []byte, key string, isSet bool) []byte {
	if !isSet {
		return out
	}
	out = append(out, `,"`...)
	out = append(out, key...)
	return append(out, `":true`...)
}
