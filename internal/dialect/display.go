package dialect

import (
	"strconv"
	"strings"
)

const maxDisplay = 256

// Display makes a tool's name fit for a log or a message: short, and without
// the user, password and query of a remote server's URL, which may be secret.
func Display(name string) string {
	if strings.HasPrefix(name, MCPPrefix) {
		name = withoutSecrets(name)
	}
	if len(name) > maxDisplay {
		name = strings.ToValidUTF8(name[:maxDisplay], "") + "…"
	}
	return name
}

// Quoted is [Display] in quotes, with invisible characters escaped.
func Quoted(name string) string { return strconv.Quote(Display(name)) }

func withoutSecrets(address string) string {
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		address = address[:end+1] + "…"
	}
	scheme, rest, isURL := strings.Cut(address, "://")
	authority, _, _ := strings.Cut(rest, "/")
	if at := strings.LastIndexByte(authority, '@'); isURL && at >= 0 {
		return scheme + "://…" + rest[at:]
	}
	return address
}
