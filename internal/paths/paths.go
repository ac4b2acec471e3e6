// Package paths judges the paths of files by their text. It never looks at a
// disk, since the files are on another machine.
//
// File systems differ in how they read a path. So [Within], which permits,
// equates only what all of them do, and a [List], which denies, all that some might.
package paths

import (
	"path"
	"slices"
	"strings"
)

// anyUser stands for the name of a user whom the text does not name.
const anyUser = "~"

// homeVariables are the spellings of the home folder besides "~", in lower case.
var homeVariables = []string{"$home", "${home}", "%userprofile%", "$env:userprofile"}

// Join resolves a path against the folder that a command runs in, which may be
// relative or empty. A path that starts at the root or at home stays as it is.
func Join(folder, name string) string {
	if folder == "" || IsRooted(name) {
		return name
	}
	return folder + "/" + name
}

// IsRooted reports whether a path means the same in every working folder.
func IsRooted(name string) bool {
	return strings.HasPrefix(fromRoot(fold(name)), "/")
}

// Within reports whether a path is a folder or lies below it. Both are clean.
func Within(folder, name string) bool {
	rest, found := strings.CutPrefix(name, strings.TrimSuffix(folder, "/"))
	return found && (rest == "" || rest[0] == '/')
}

// Clean is the one spelling that a [List] gives to all those of a path: lower
// case, slashes, no "." or inner "..", and every home folder under /home.
func Clean(name string) string {
	name = path.Clean(fromRoot(fold(name)))
	switch {
	case Within("/root", name):
		return "/home" + name
	case Within("/var/root", name):
		return "/home" + strings.TrimPrefix(name, "/var")
	case Within("/users", name):
		return "/home" + strings.TrimPrefix(name, "/users")
	}
	return name
}

// fold goes through upper case, where file systems equate "ſ" with "s".
func fold(name string) string {
	if strings.ContainsFunc(name, func(c rune) bool { return c > '~' }) {
		name = strings.ToUpper(name)
	}
	return strings.ReplaceAll(strings.ToLower(name), `\`, "/")
}

// fromRoot spells out a home folder at the start of a folded path, and drops a drive.
func fromRoot(name string) string {
	first, _, _ := strings.Cut(name, "/")
	rest := name[len(first):]
	switch {
	case first == "":
		return name
	case first == "~+": // the working folder
		return "." + rest
	case first == anyUser || slices.Contains(homeVariables, first):
		return "/home/" + anyUser + rest
	case first[0] == '~' && len(first) > 1 && isLetter(first[1]):
		return "/home/" + first[1:] + rest
	case len(first) == 2 && isLetter(first[0]) && first[1] == ':' && rest != "":
		return rest
	}
	return name
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' }

// split appends the segments of a path's clean spelling. Most paths are
// relative and plain, and take one pass.
func split(to []string, name string) []string {
	parts := to
	for rest := name; rest != ""; {
		size := 0
		for size < len(rest) && isPlain[rest[size]] {
			size++
		}
		segment := rest[:size]
		isWhole := size == len(rest) || rest[size] == '/'
		switch {
		case isWhole && segment == ".":
		case !isWhole || segment == "" || segment[size-1] == '.':
			return segments(to, Clean(name))
		default:
			parts = append(parts, segment)
		}
		rest = rest[min(size+1, len(rest)):]
	}
	if len(parts) == len(to) {
		return append(to, ".")
	}
	return parts
}

// isPlain has the bytes that mean nothing to Clean and segments, but for a dot that ends a segment.
var isPlain = func() (table [256]bool) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyz0123456789._-+@*?[]") {
		table[c] = true
	}
	return table
}()

// segments appends those of a clean path. The root is an empty first one.
// Windows ignores the dots and spaces that end a name.
func segments(to []string, clean string) []string {
	if clean == "/" {
		return append(to, "")
	}
	for segment := range strings.SplitSeq(clean, "/") {
		segment = strings.TrimSuffix(segment, "::$data")
		if trimmed := strings.TrimRight(segment, ". "); trimmed != "" {
			segment = trimmed
		}
		to = append(to, segment)
	}
	return to
}
