package commands

import (
	"path"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/shell"
)

// maxFound bounds the paths that stand for what one find finds.
const maxFound = 64

var (
	// findActions end the part of an expression that chooses files.
	findActions = []string{"-exec", "-execdir", "-ok", "-okdir", "-delete"}
	// findOptions leave out no file by its name, age or size.
	findOptions = []string{"-type", "-depth", "-maxdepth", "-mindepth", "-xdev", "-mount", "-print", "-print0", "-follow"}
)

func findFiles(v *Invocation) {
	if !v.has("-delete") {
		return
	}
	for _, found := range v.line.foundPaths(v.Command) {
		v.addIncidental(found, Deletes)
	}
}

// foundBy returns the paths that an unknown word stands for, if find supplies it.
func (v *Invocation) foundBy(word shell.Word) []shell.Word {
	if word.Text == shell.Unknown {
		if i := slices.IndexFunc(word.From, isFind); i >= 0 {
			return v.line.foundPaths(word.From[i])
		}
	}
	if !strings.HasSuffix(word.Text, "/"+shell.Unknown) {
		return nil
	}
	for parent := v.Parent; parent != nil; parent = parent.Parent {
		if isFind(parent) && isBelowRoot(word.Text, parent) {
			return v.line.foundPaths(parent)
		}
	}
	return nil
}

func isFind(c *shell.Command) bool { return c.Program == "find" }

// isBelowRoot reports whether a word is what package shell puts for find's {}.
func isBelowRoot(word string, find *shell.Command) bool {
	root := path.Clean(strings.TrimSuffix(word, shell.Unknown))
	isRoot := func(arg shell.Word) bool { return path.Clean(arg.Text) == root }
	return root == "." || slices.ContainsFunc(find.Args[:min(len(find.Args), maxFound)], isRoot)
}

func (l *Line) foundPaths(find *shell.Command) []shell.Word {
	found, isKnown := l.found[find]
	if isKnown {
		return found
	}
	if l.found == nil {
		l.found = map[*shell.Command][]shell.Word{}
	}
	found = foundPaths(find.Args)
	l.found[find] = found
	return found
}

// foundPaths stands for what find finds: its folders if it takes all that is in them, or else the names that it asks for.
func foundPaths(args []shell.Word) []shell.Word {
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P", "-E", "-x", "--"}, args[0].Text) {
		args = args[1:]
	}
	end := 0
	for end < len(args) && strings.IndexAny(args[end].Text, "-(!") != 0 {
		end++
	}
	roots := args[:min(end, maxFound)]
	if end == 0 {
		roots = []shell.Word{{Text: "."}}
	}
	names, filters := namesSought(args[end:])
	if !filters {
		return roots
	}
	var found []shell.Word
	for _, root := range roots {
		found = append(found, withText(root, root.Text+"/"+shell.Unknown+"/"+shell.Unknown))
		for _, name := range names[:min(len(names), maxFound/len(roots))] {
			found = append(found, shell.Word{Text: root.Text + "/" + shell.Unknown + "/" + name, Glob: true})
			if !strings.Contains(name, "*") && !slices.Contains([]string{"/", "/home", "/Users"}, path.Clean(root.Text)) {
				found = append(found, shell.Word{Text: root.Text + "/" + name, Glob: true})
			}
		}
	}
	return found
}

// namesSought returns the globs that an expression looks for, and whether it leaves out any file.
func namesSought(expression []shell.Word) (names []string, filters bool) {
	inNegatedGroup := false
	for i, word := range expression {
		isNegated := i > 0 && (expression[i-1].Text == "!" || expression[i-1].Text == "-not")
		switch word.Text {
		case "(", ")":
			inNegatedGroup = isNegated
		case "-prune":
			names = nil
		case "-name", "-iname":
			if !isNegated && !inNegatedGroup && i+1 < len(expression) {
				names = append(names, expression[i+1].Text)
			}
		}
		if slices.Contains(findActions, word.Text) {
			break
		}
		filters = filters || (strings.HasPrefix(word.Text, "-") && !slices.Contains(findOptions, word.Text))
	}
	return names, filters
}
