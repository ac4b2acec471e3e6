package sensitive

import (
	"encoding/base64"
	"strings"
)

const maxAuthority = 512

var (
	authority   = allBut(" \t\r\n\"`\\/<>")
	credentials = newCharset(alphanumeric + "-_.~+/=:|")
	schemes     = strings.Fields("bearer basic token bot apikey api-key key ssws negotiate ntlm oauth dpop")
)

// urlPasswordAt finds the password between a URL's user and its host.
func urlPasswordAt(text string, at int) span {
	start := at + len("://")
	part := text[start:authority.end(text, start, maxAuthority)]
	end := strings.LastIndexByte(part, '@')
	colon := strings.IndexByte(part[:max(0, end)], ':')
	if colon < 0 || strings.ContainsAny(part[:colon], "?#[',") {
		return span{}
	}
	// In host:80?to=a@b, the colon is a port's.
	afterPort := digit.end(part, colon+1, len(part))
	if afterPort > colon+1 && isOneOf(part[afterPort], "?#,;'") {
		return span{}
	}
	return passwordIn(text, start+colon+1, start+end)
}

// curlPasswordAt finds the password of curl's -u user:password.
func curlPasswordAt(text string, at int) span {
	command := text[at:min(len(text), at+maxAuthority)]
	for _, flag := range []string{" -u ", " --user "} {
		i := strings.Index(command, flag)
		if i < 0 {
			continue
		}
		start := quote.end(text, at+i+len(flag), 1)
		end := unquoted.end(text, start, maxAuthority)
		if colon := strings.IndexByte(text[start:end], ':'); colon >= 0 && !digit.all(text[start:start+colon]) {
			return passwordIn(text, start+colon+1, end)
		}
	}
	return span{}
}

func passwordIn(text string, start, end int) span {
	if !isSecretValue(text[start:end], password, inEnv) {
		return span{}
	}
	return span{start: start, end: end, kind: password.kind(), isGeneral: true}
}

// credentialsAt finds the secret in the value of an Authorization header.
func credentialsAt(text string, at int) span {
	end := dotted.end(text, at, maxName)
	scheme := text[at:end]
	hasScheme := byteAt(text, end) == ' ' && isAnyOf(scheme, schemes)
	if hasScheme {
		at = blank.end(text, end, maxName)
	}
	value := strings.TrimRight(text[at:valueEnd(text, at, credentials)], ".:")
	var isSecret bool
	switch {
	case !hasScheme:
		isAlgorithm := strings.Contains(value, "-HMAC-") // the scheme of a signed request
		isSecret = !isAlgorithm && isSecretValue(value, maybeSecret, inCode)
	case strings.EqualFold(scheme, "basic"):
		pair, err := base64.StdEncoding.DecodeString(value)
		isSecret = (err == nil && strings.Contains(string(pair), ":")) || isRandom(value)
	default:
		isSecret = isSecretValue(value, secret, inQuotes)
	}
	if !isSecret {
		return span{}
	}
	return span{start: at, end: at + len(value), kind: authorization.kind(), isGeneral: true}
}

// bearerAt finds a bearer token without its header's name, as a call that sets the header has it.
func bearerAt(text string, at int) span {
	found := credentialsAt(text, at)
	if !isRandom(text[found.start:found.end]) {
		return span{}
	}
	return found
}
