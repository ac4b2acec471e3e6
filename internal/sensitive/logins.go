package sensitive

import (
	"encoding/base64"
	"strings"
)

const maxField = 256

var (
	netrcWords = strings.Fields("machine default login account password")
	inQuoted   = allBut("\"\r\n\\")
	// pgpassPorts are the words at which an entry of .pgpass is looked for: the usual ports, and any port.
	pgpassPorts = strings.Fields(":543 :6432: :6543: :25060: :26257: :*:")
	pgpassName  = newCharset(alphanumeric + "-_.*@")
	pgpassHost  = newCharset(alphanumeric + "-_.*/")
)

// netrcPasswordAt finds the password of the .netrc entry that starts with machine or default.
func netrcPasswordAt(text string, at int) span {
	end := lower.end(text, at, maxName)
	if !space[byteAt(text, end)] || (!startsLine(text, at) && !quote[byteAt(text, at-1)]) {
		return span{}
	}
	// A sentence can start with "machine account password".
	isEntry := false
	if text[at:end] == "machine" {
		host := nextWord(text, end)
		end = unquoted.end(text, host, maxField)
		isEntry = strings.Contains(text[host:end], ".") || text[host:end] == "localhost"
	}
	for range 3 {
		start := nextWord(text, end)
		name := text[start:lower.end(text, start, maxName)]
		if !isAnyOf(name, netrcWords[2:]) || !space[byteAt(text, start+len(name))] {
			break
		}
		var value span
		value, end = netrcValue(text, nextWord(text, start+len(name)))
		if name != "password" {
			isEntry = isEntry || name == "login"
			continue
		}
		next := nextWord(text, end)
		isLast := endsLine(text, end) || quote[text[end]] || isAnyOf(text[next:lower.end(text, next, maxName)], netrcWords)
		if isEntry && isLast {
			return passwordIn(text, value.start, value.end)
		}
	}
	return span{}
}

// netrcValue reads a word or a quoted text, and returns the offset after it too.
func netrcValue(text string, at int) (value span, end int) {
	if byteAt(text, at) == '"' {
		end = inQuoted.end(text, at+1, maxField)
		if byteAt(text, end) == '"' {
			return span{start: at + 1, end: end}, end + 1
		}
	}
	end = unquoted.end(text, at, maxValue)
	return span{start: at, end: end}, end
}

// pgpassPasswordAt finds the password of a whole line host:port:database:user:password, from the colon before the port.
func pgpassPasswordAt(text string, at int) span {
	host := pgpassHost.start(text, at, maxField)
	if host == at || !startsLine(text, host) || endsInAny(text[host:at], keyFiles) {
		return span{}
	}
	start := at + 1
	for range 3 {
		end := pgpassName.end(text, start, maxName)
		if end == start || byteAt(text, end) != ':' {
			return span{}
		}
		start = end + 1
	}
	end := start
	for end < min(len(text), start+maxField) && !space[text[end]] && !isOneOf(text[end], `:"`) {
		if text[end] == '\\' && !isOneOf(byteAt(text, end+1), `:\`) {
			return span{}
		}
		end += 1 + backslash.count(text[end:end+1])
	}
	if !endsLine(text, end) {
		return span{}
	}
	return passwordIn(text, start, end)
}

// isBasicPair is true for user:password in base64, as Docker and npm keep it.
func isBasicPair(value string) bool {
	if len(value) < 8 || len(value)%4 != 0 || !base64Std.all(value) {
		return false
	}
	var encoded, decoded [maxField]byte
	n, err := base64.StdEncoding.Decode(decoded[:], encoded[:copy(encoded[:], value)])
	hasColon := false
	for _, char := range decoded[:n] {
		if char < ' ' || char > '~' {
			return false
		}
		hasColon = hasColon || char == ':'
	}
	return err == nil && hasColon
}
