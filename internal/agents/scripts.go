package agents

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// textFlag comes before the text of a script, as in sh -c, bash -lc and node -e.
var textFlag = regexp.MustCompile(`^(-[a-z]*[ce]|-S|--call|--command|--eval|eval)$`)

// A scan reads the scripts that a command runs, for the agents that
// [Launch.Intercept] will not see: those started by path or package, with
// another environment, or by a name that a changed PATH finds elsewhere first.
type scan struct {
	*Launch
	starts []start
	err    error
	// shadowed holds the program that PATH now finds ahead of an agent's interceptor.
	shadowed map[*agent]string
	// assigned is a base URL that a script has set or unset.
	assigned string
	cwd      string
	seen     map[visit]bool
}

// An origin is the script that a command stands in, and the isolator that it runs under, if any.
type origin struct{ script, isolator string }

// A visit is one reading of a text. Scripts may call each other in a circle.
type visit struct {
	text, isolator string
	shadowed       int
}

func (l *Launch) findInScripts() ([]start, error) {
	s := &scan{Launch: l, shadowed: map[*agent]string{}, cwd: l.dir, seen: map[visit]bool{}}
	s.readCommand(l.Args, origin{script: filepath.Base(l.Args[0])})
	return s.starts, s.err
}

func (s *scan) readText(text string, from origin) {
	this := visit{text, from.isolator, len(s.shadowed)}
	if s.seen[this] {
		return
	}
	s.seen[this] = true
	for _, words := range splitCommands(text) {
		s.readCommand(words, from)
	}
}

func (s *scan) readCommand(written []string, from origin) {
	words := make([]string, len(written))
	for i, word := range written {
		words[i] = s.expand(word)
	}
	found := s.locate(words)
	if found.isInert {
		s.readSubstitutions(written, from)
		return
	}
	if found.agent != nil {
		words = words[:found.at+1]
	}
	from.isolator = cmp.Or(from.isolator, isolatorIn(words))
	s.followSettings(words, from)
	isPackageScript := s.readPackageScripts(words, from)
	if found.agent != nil && !isPackageScript {
		s.add(found.agent, words[found.at], from)
		return
	}
	for i, word := range words {
		if (i > 0 && textFlag.MatchString(words[i-1])) || s.isCommandText(word) {
			s.readText(written[i], from)
		}
		path := within(s.cwd, word)
		if !strings.ContainsAny(word, " \n") {
			path = cmp.Or(s.lookPath(path), s.lookPath(word), path)
		}
		// Programs that are only named in a script are not read, or every tool on PATH would be.
		if filepath.Base(word) != word || filepath.Ext(word) != "" || slices.Contains(s.Args, word) {
			s.readText(scriptText(path), origin{word, from.isolator})
		}
	}
	s.readSubstitutions(written, from)
}

// isCommandText tells an argument that is a command line from one that is prose.
func (s *scan) isCommandText(word string) bool {
	fields := strings.Fields(word)
	if len(fields) < 2 {
		return false
	}
	first := fields[0]
	return assignment.MatchString(first) || isLauncher(first) || first == "cd" || s.lookPath(first) != "" || s.agentNamed(first, true) != nil
}

func (s *scan) readSubstitutions(words []string, from origin) {
	for _, word := range words {
		if at := strings.IndexAny(word, "(`"); at >= 0 && (word[at] == '`' || strings.HasSuffix(word[:at], "$")) {
			s.readText(word[at:], from)
		}
	}
}

// readPackageScripts reports whether the words name a script of package.json.
func (s *scan) readPackageScripts(words []string, from origin) bool {
	dir := s.packageFolder(words, s.cwd)
	if dir == "" {
		return false
	}
	shadowed := maps.Clone(s.shadowed)
	for _, folder := range slices.Backward(ancestors(dir)) {
		s.putFirst(filepath.Join(folder, "node_modules", ".bin"))
	}
	texts := packageScripts(words, dir)
	for _, text := range texts {
		s.readText(text, origin{"a script in package.json", from.isolator})
	}
	isOnlyScripts := len(texts) > 0 && !startsPackage(words)
	if isOnlyScripts {
		s.shadowed = shadowed
	}
	return isOnlyScripts
}

// followSettings notes what a command does to the folder and the variables of later ones.
func (s *scan) followSettings(words []string, from origin) {
	if words[0] == "cd" && len(words) > 1 {
		s.cwd = within(s.cwd, words[len(words)-1])
	}
	for _, word := range words {
		name, value, isAssignment := strings.Cut(word, "=")
		isUnset := words[0] == "unset"
		if (isAssignment || isUnset) && routeAssignment.MatchString(name+"=") {
			s.assigned = name
		}
		if name == "PATH" && (isAssignment || isUnset) {
			s.followPath(value)
		}
		// As in AGENT=/opt/codex or --agent=/opt/codex.
		if found := s.agentNamed(value, false); isAssignment && found != nil && s.lookPath(value) != "" {
			s.add(found, value, from)
		}
	}
}

// followPath notes the agents that a new PATH finds before their interceptors, or might.
func (s *scan) followPath(value string) {
	ahead, _, keepsPath := strings.Cut(value, "${PATH}")
	isKnown := keepsPath && !strings.ContainsAny(ahead, "$`")
	for _, folder := range slices.Backward(filepath.SplitList(ahead)) {
		s.putFirst(within(s.cwd, s.expand(folder)))
		isKnown = isKnown && (filepath.IsAbs(folder) || !strings.Contains(s.cwd, "$"))
	}
	if isKnown {
		return
	}
	for _, a := range known {
		s.shadowed[a] = cmp.Or(s.shadowed[a], a.name)
	}
}

func (s *scan) putFirst(folder string) {
	for _, a := range known {
		if path := s.lookPath(filepath.Join(folder, a.name)); path != "" {
			s.shadowed[a] = path
		}
	}
}

// expand fills in ~ and the variables that are known. Others, and PATH, become ${NAME}.
func (s *scan) expand(word string) string {
	if rest, isInHome := strings.CutPrefix(word, "~/"); isInHome {
		word = filepath.Join(s.home(), rest)
	}
	return os.Expand(word, func(name string) string {
		value, isSet := s.earlier[name]
		switch {
		case name == "PWD":
			return s.cwd
		case isSet && name != "PATH":
			return value
		default:
			return "${" + name + "}"
		}
	})
}

// add records a start, unless the agent's interceptor will get it.
func (s *scan) add(a *agent, word string, from origin) {
	if from.isolator != "" {
		s.err = cmp.Or(s.err, isolated(from.isolator))
		return
	}
	found := start{agent: a, program: []string{word}, script: from.script}
	if word == a.name {
		if s.shadowed[a] == "" {
			return
		}
		found.program = []string{s.shadowed[a]}
		found.isByName = true
	} else if s.lookPath(word) == "" {
		found.program = []string{"npx", "--yes", word}
	}
	if s.assigned != "" {
		s.err = cmp.Or(s.err, reassigned(s.assigned))
	}
	if !slices.ContainsFunc(s.starts, func(earlier start) bool { return earlier.agent == a }) {
		s.starts = append(s.starts, found)
	}
}
