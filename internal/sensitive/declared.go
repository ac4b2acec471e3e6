package sensitive

import "strings"

var (
	inType = newCharset(alphanumeric + "_.&'[]<>?| ")
	// setters take a name and then its value or its default.
	setters      = strings.Fields("define getenv setenv putenv environ.get setdefault env env.fetch getproperty setproperty getordefault")
	sqlLeads     = []string{"with ", "encrypted ", "login ", "superuser "}
	redisNames   = strings.Fields("requirepass masterauth")
	cookieNames  = strings.Fields("session sessionid sessid sid")
	inCookie     = newCharset(alphanumeric + "-_.%+/=")
	inSignature  = newCharset(alphanumeric + "%+/=")
	colourDigits = newCharset(digits + ";")
)

// afterType skips the type of a declaration with a quoted value, from the end of its name to its equals sign.
func afterType(text string, at int) int {
	start := at
	if byteAt(text, at) == ':' {
		start++
	} else if !strings.HasPrefix(text[at:], "string ") {
		return at
	}
	end := inType.end(text, start, maxName)
	isString := byteAt(text, end) == '=' && containsAny(text[start:end], []string{"str", "final"})
	if !isString || !quote[byteAt(text, blank.end(text, end+1, maxName))] {
		return at
	}
	return end
}

// afterStyle skips a terminal's colour codes and Markdown's bold marks.
func afterStyle(text string, at int) int {
	for range 4 {
		switch {
		case strings.HasPrefix(text[at:], "\x1b["):
			at = letter.end(text, colourDigits.end(text, at+2, maxName), 1)
		case strings.HasPrefix(text[at:], "**") && isOneOf(byteAt(text, at+2), ": "):
			at += 2
		default:
			return at
		}
	}
	return at
}

// afterColour skips the rest of a colour code, which reads as the start of a name.
func afterColour(text string, at int) int {
	start := colourDigits.start(text, at, maxName)
	if !strings.HasSuffix(text[:start], "\x1b[") {
		return at
	}
	return afterStyle(text, start-2)
}

// stated finds a value that a call, a Dockerfile, Redis, SQL or Terraform gives without an equals sign.
func (a *assignment) stated() span {
	text := a.text
	before := text[:a.start]
	name := text[a.start:a.end]
	next := blank.end(text, a.end, maxName)
	isQuoted := quote[byteAt(text, a.start-1)] && quote[byteAt(text, a.end)]
	isDirective := strings.HasSuffix(before, "ENV ") || (isAnyOf(name, redisNames) && startsLine(text, a.start))
	switch {
	case isQuoted && byteAt(text, a.end+1) == ',' && byteAt(text, a.start-2) == '(' && endsInAny(text[:a.start-2], setters):
		a.value = nextWord(text, a.end+2)
	case isQuoted && strings.HasSuffix(before, `variable "`):
		a.value = terraformDefault(text, a.end)
	case next > a.end && (isDirective || (byteAt(text, next) == '\'' && endsInAny(before, sqlLeads))):
		a.value = next
	default:
		return a.element()
	}
	a.role = roleOf(name)
	if a.role == ordinary {
		return span{}
	}
	if quote[byteAt(text, a.value)] {
		return a.quoted(a.value)
	}
	end := unquoted.end(text, a.value, maxField)
	if !isDirective || !endsLine(text, end) {
		return span{}
	}
	return a.judge(text[a.value:end], a.value, end, inEnv)
}

// terraformDefault is where the default of a variable's block starts, or the end of the text.
func terraformDefault(text string, from int) int {
	block, _, _ := strings.Cut(text[from:min(len(text), from+maxAuthority)], "}")
	for at := 0; ; {
		i := strings.Index(block[at:], "default")
		if i < 0 {
			return len(text)
		}
		at = blank.end(block, at+i+len("default"), maxName)
		if byteAt(block, at) == '=' {
			return from + blank.end(block, at+1, maxName)
		}
	}
}

// mysqlPasswordAt finds the password that follows -p in a command of MySQL's.
func mysqlPasswordAt(text string, at int) span {
	command := text[at:min(len(text), at+maxField)]
	if end := strings.IndexAny(command, "\n|;&"); end >= 0 {
		command = command[:end]
	}
	flag := strings.Index(command, " -p")
	if flag < 0 || byteAt(command, lower.end(command, 0, maxName)) != ' ' {
		return span{}
	}
	start := quote.end(text, at+flag+len(" -p"), 1)
	value := strings.TrimRight(text[start:unquoted.end(text, start, maxField)], ";")
	return passwordIn(text, start, start+len(value))
}

// signatureAt finds the signature of an Azure SAS, which is 32 bytes in base64.
func signatureAt(text string, at int) span {
	start := at + len("sig=")
	end := inSignature.end(text, start, maxField)
	isPadded := hasSuffixFold(text[start:end], "%3D") || text[end-1] == '='
	if !isOneOf(byteAt(text, at-1), "?&;") || end-start < 44 || !isPadded {
		return span{}
	}
	return span{start: start, end: end, kind: secret.kind(), isGeneral: true}
}

// sessionCookieAt finds the first session's id in a Cookie or Set-Cookie header.
func sessionCookieAt(text string, at int) span {
	at += len("cookie:")
	for range 16 {
		start := blank.end(text, at, maxName)
		end := dotted.end(text, start, maxName)
		if byteAt(text, end) != '=' {
			break
		}
		at = inCookie.end(text, end+1, maxValue/2)
		if endsInAny(text[start:end], cookieNames) && isSecretValue(text[end+1:at], maybeSecret, inEnv) {
			return span{start: end + 1, end: at, kind: secret.kind(), isGeneral: true}
		}
		if byteAt(text, at) != ';' {
			break
		}
		at++
	}
	return span{}
}
