package identity

import (
	"encoding/json"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
)

// callerOf reads verified claims, and keeps them.
func callerOf(claims map[string]strictjson.Tree, groupsClaim string) tool.Caller {
	caller := tool.Caller{ID: subject(claims), Groups: texts(claimAt(claims, groupsClaim)), Claims: claims}
	for _, name := range []string{"scope", "scp"} {
		if spaced, ok := claims[name].(string); ok {
			caller.Scopes = append(caller.Scopes, strings.FieldsFunc(spaced, func(c rune) bool { return c == ' ' })...)
		} else {
			caller.Scopes = append(caller.Scopes, texts(claims[name])...)
		}
	}
	return caller
}

func subject(claims map[string]strictjson.Tree) string {
	id, _ := claims["sub"].(string)
	return id
}

// claimAt tries name as a key before it tries it as a dotted path, because
// namespaced claims are URLs. A key on the path may have dots too, as kubernetes.io has.
func claimAt(claims map[string]strictjson.Tree, name string) strictjson.Tree {
	if claim, ok := claims[name]; ok {
		return claim
	}
	for at, c := range name {
		if inner, ok := claims[name[:at]].(map[string]strictjson.Tree); ok && c == '.' {
			return claimAt(inner, name[at+1:])
		}
	}
	return nil
}

// texts returns a lone string, or the strings in a list.
func texts(claim strictjson.Tree) []string {
	list, ok := claim.([]strictjson.Tree)
	if !ok {
		list = []strictjson.Tree{claim}
	}
	var found []string
	for _, item := range list {
		if text, _ := item.(string); text != "" {
			found = append(found, text)
		}
	}
	return found
}

// copyClaims detaches a proxy's claims from the request's memory, and gives
// their numbers the form that a token's have.
func copyClaims(claims map[string]strictjson.Tree) map[string]strictjson.Tree {
	copied := make(map[string]strictjson.Tree, len(claims))
	for name, claim := range claims {
		copied[strings.Clone(name)] = copyClaim(claim)
	}
	return copied
}

func copyClaim(claim strictjson.Tree) strictjson.Tree {
	switch claim := claim.(type) {
	case string:
		return strings.Clone(claim)
	case json.Number:
		return json.Number(strings.Clone(string(claim)))
	case float64:
		return json.Number(strconv.FormatFloat(claim, 'f', -1, 64))
	case map[string]strictjson.Tree:
		return copyClaims(claim)
	case []strictjson.Tree:
		copied := make([]strictjson.Tree, len(claim))
		for at, item := range claim {
			copied[at] = copyClaim(item)
		}
		return copied
	default:
		return claim
	}
}
