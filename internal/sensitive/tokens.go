package sensitive

import (
	"regexp"
	"strings"
)

const (
	// tokenWindow is the most that a rule's expression reads. A longer token is followed to its end without it.
	tokenWindow = 640
	minToken    = 13
	// blobSample is how much text beside a token shows that both are part of some base64.
	blobSample = 24
)

// A tokenRule finds one service's token at one of its prefixes.
type tokenRule struct {
	kind       string
	prefix     string
	offset     int // of the prefix in the token
	expression func() *regexp.Regexp
}

func (r *tokenRule) look(text string, at int) span {
	start := at - r.offset
	if start < 0 {
		return span{}
	}
	// A prefix such as ghp_ is a sign by itself. One such as AKIA, or sk- in task-, must start a word.
	isDistinct := !alnum.all(r.prefix)
	isGlued := !startsWord(text, start)
	if isGlued && (!isDistinct || len(r.prefix) < gramSize || r.offset > 0) {
		return span{}
	}
	window := text[start:unquoted.end(text, start, tokenWindow)]
	if len(window) < minToken {
		return span{}
	}
	token := r.expression().FindString(window)
	if token == "" {
		return span{}
	}
	end := start + len(token)
	isLonger := alnum[byteAt(text, end)]
	if isLonger && (isGlued || !isDistinct) && len(token) < tokenWindow {
		return span{}
	}
	body := token[min(len(token), r.offset+len(r.prefix)):]
	if isMask(body) || isName(token) || isInBlob(text, start, end, isDistinct) {
		return span{start: start, end: end}
	}
	switch {
	case len(token) == tokenWindow:
		end = padding.end(text, base64Any.end(text, end, len(text)), 2)
	case isLonger:
		end = base64URL.end(text, end, len(text))
	}
	return span{start: start, end: end, kind: r.kind}
}

// isName is true for words that only start like a token, such as sk-admin-panel-header-title.
func isName(token string) bool {
	separators := strings.Count(token, "-") + strings.Count(token, "_") + strings.Count(token, ".")
	isPlain := digit.count(token) == 0 && (upper.count(token) == 0 || lower.count(token) == 0)
	return isPlain && separators >= 4
}

var colorCode = newCharset(digits + ";")

// startsWord is true after anything but a letter or a digit, and after %20, \n or a terminal's color.
func startsWord(text string, at int) bool {
	if !alnum[byteAt(text, at-1)] || byteAt(text, at-2) == '\\' || byteAt(text, at-3) == '%' {
		return true
	}
	return text[at-1] == 'm' && byteAt(text, colorCode.start(text, at-1, 16)-1) == '['
}

// isInBlob is true for a token's shape that chance put in an image or a signature.
func isInBlob(text string, start, end int, isDistinct bool) bool {
	before := text[base64Any.start(text, start, blobSample):start]
	after := text[end:base64Any.end(text, end, blobSample)]
	if isDistinct {
		return isBlob(before) && after != ""
	}
	return isBlob(before) || (isBlob(after) && before != "")
}

func isBlob(sample string) bool {
	isConstant := strings.HasSuffix(sample, "_") && lower.count(sample) == 0
	return len(sample) == blobSample && upper.count(sample) >= 4 && !isConstant
}

// jwtAt finds a signed or encrypted token: a header of JSON, and two or four more parts.
func jwtAt(text string, at int) span {
	// Starting only at a run's start reads each run a few times at most.
	isStart := startsWord(text, at) && at-base64URL.start(text, at, maxName) < maxName
	if !isStart || !strings.HasPrefix(text[at:], "eyJ") {
		return span{}
	}
	end := base64URL.end(text, at, len(text))
	if end-at < 15 {
		return span{}
	}
	dots := 0
	isSigned := strings.HasPrefix(text[end:], ".ey")
	for byteAt(text, end) == '.' && dots < 4 && (!isSigned || dots < 2) {
		end = base64URL.end(text, end+1, len(text))
		dots++
	}
	isWhole := dots == 4 || (isSigned && dots == 2)
	if !isWhole || strings.HasSuffix(text[:end], "..") || strings.HasPrefix(text[end:], "..") {
		return span{}
	}
	return span{start: at, end: end, kind: "jwt"}
}
