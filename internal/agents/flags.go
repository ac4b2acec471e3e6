package agents

import (
	"slices"
	"strings"
)

// A flag is one use of an agent's flag, in the arguments from start to end.
type flag struct {
	value      string
	start, end int
}

// options returns the arguments before "--", after which nothing is a flag.
func options(args []string) []string {
	if end := slices.Index(args, "--"); end >= 0 {
		return args[:end]
	}
	return args
}

// findFlags finds a flag that takes a value: --name V, --name=V, -n V, -n=V or -nV.
func findFlags(args []string, names ...string) (found []flag) {
	args = options(args)
	for i := 0; i < len(args); i++ {
		for _, name := range names {
			rest, hasName := strings.CutPrefix(args[i], name)
			isShort := len(name) == len("-n")
			if hasName && rest == "" && i+1 < len(args) {
				found = append(found, flag{args[i+1], i, i + 2})
				i++
				break
			}
			if hasName && rest != "" && (isShort || rest[0] == '=') {
				found = append(found, flag{strings.TrimPrefix(rest, "="), i, i + 1})
				break
			}
		}
	}
	return found
}

// flagValue returns the last value of a flag, or "".
func flagValue(args []string, names ...string) string {
	found := findFlags(args, names...)
	if len(found) == 0 {
		return ""
	}
	return found[len(found)-1].value
}

// firstFlag returns the first of the flags that is used, or "".
func firstFlag(args []string, names ...string) string {
	for _, arg := range options(args) {
		name, _, _ := strings.Cut(arg, "=")
		if slices.Contains(names, name) {
			return name
		}
	}
	return ""
}
