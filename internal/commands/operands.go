package commands

import (
	"path"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/shell"
)

// The ways in which programs treat their operands.

// noFiles is for a program that touches no file's content.
func noFiles(*Invocation) {}

// each is for a program that does one thing to all its operands.
func each(access Access) func(*Invocation) {
	return func(v *Invocation) {
		for _, o := range v.rest() {
			v.add(o.Word, access)
		}
	}
}

// inputThenOutput is for a filter whose second operand is its output, as uniq's is.
func inputThenOutput(v *Invocation) {
	for i, o := range v.rest() {
		if i == 1 {
			v.addIncidental(o.Word, Writes)
		} else {
			v.add(o.Word, Reads)
		}
	}
}

// settingsFlags name a file that a program loads for its own use, whichever program it is.
var settingsFlags = []string{
	"--env-file", "--envfile", "--kubeconfig", "--userconfig", "--globalconfig", "--config", "--config-file",
	"--identity", "--identity-file", "--private-key", "--key-file", "--ssh-key", "--netrc-file",
	"--exclude", "--ignore", "--ignore-pattern",
}

// opensArguments is the default: any word that looks like a path may be opened.
func opensArguments(v *Invocation) {
	for _, o := range v.rest() {
		if !slices.Contains(settingsFlags, o.after) {
			v.addMention(o.Word)
		}
	}
	for _, f := range v.flags {
		if f.hasValue && f.role == unlisted && !slices.Contains(settingsFlags, f.name) {
			v.addMention(f.value)
		}
	}
}

// addMention finds the path in words such as key=path, @path and path:/mount. It skips prose and URLs.
func (v *Invocation) addMention(word shell.Word) {
	name := word.Text
	isProse := strings.ContainsAny(name, " \n") && !strings.HasPrefix(name, "/") && !strings.HasPrefix(name, shell.Home)
	if isProse || strings.Contains(name, "://") {
		return
	}
	name, _, _ = strings.Cut(name[strings.LastIndexAny(name, "=@")+1:], ":")
	v.add(withText(word, name), Opens)
}

// afterPattern is the operands after the pattern or script, which a flag may give instead.
func (v *Invocation) afterPattern() []operand {
	rest := v.rest()
	isGiven := slices.ContainsFunc(v.flags, func(f flag) bool { return f.role == pattern || f.role == script })
	if isGiven || len(rest) == 0 {
		return rest
	}
	return rest[1:]
}

// searches is for grep and its like. With one of the quiet flags, it shows no line.
func searches(quiet ...string) func(*Invocation) {
	quiet = append(quiet, "-q", "--quiet", "-c", "--count", "-l", "--files-with-matches", "--files-without-match")
	return func(v *Invocation) {
		access := Reads
		if v.has(quiet...) {
			access = Opens
			for i := range v.Files {
				v.Files[i].Access = Opens
			}
		}
		files := v.afterPattern()
		if len(files) == 0 && len(v.Input) == 0 {
			v.addTree(shell.Word{Text: "."}, access)
		}
		for _, o := range files {
			v.addTree(o.Word, access)
		}
	}
}

// edits is for sed and its like, which show their files unless a flag has them rewritten.
func edits(inPlace ...string) func(*Invocation) {
	return func(v *Invocation) {
		rewrites := v.has(inPlace...)
		for _, o := range v.afterPattern() {
			if rewrites {
				v.addIncidental(o.Word, Writes)
			} else {
				v.add(o.Word, Reads)
			}
		}
	}
}

// copies is for cp and its like, which do something to each source and write the target.
func copies(toSource Access) func(*Invocation) {
	return func(v *Invocation) {
		sources := v.rest()
		target, isFolder := v.valueOf("--target-directory", "-t")
		if !isFolder && len(sources) > 1 {
			target = sources[len(sources)-1].Word
			sources = sources[:len(sources)-1]
		}
		access := toSource
		if isRemote(target.Text) || isTerminal(target.Text) {
			access |= Reads
		}
		v.add(target, Writes)
		for _, source := range sources {
			if access.Includes(Deletes) {
				v.add(source.Word, access)
			} else {
				v.addTree(source.Word, access)
			}
			name := path.Base(source.Text)
			if isFolder || len(sources) > 1 || looksLikeFolder(target.Text, name) {
				v.add(shell.Word{Text: target.Text + "/" + name, Glob: source.Glob}, Writes)
			}
		}
	}
}

// looksLikeFolder guesses whether a copy goes into its target, or replaces it.
func looksLikeFolder(target, source string) bool {
	name := path.Base(target)
	if strings.HasSuffix(target, "/") || slices.Contains([]string{".", "..", shell.Home, shell.Start}, name) {
		return true
	}
	return target != "" && source[0] != '.' && !strings.Contains(name[1:], ".")
}

// isRemote reports whether a path is host:path or a URL.
func isRemote(name string) bool {
	host, _, found := strings.Cut(name, ":")
	return found && !strings.Contains(host, "/")
}

func isTerminal(name string) bool {
	return slices.Contains([]string{"-", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/1", "/dev/fd/2", "/proc/self/fd/1"}, name)
}

// compresses is for gzip and its like.
func compresses(v *Invocation) {
	if v.has("-c", "--stdout") {
		each(Reads)(v)
	} else {
		each(Writes)(v)
	}
}

func ddFiles(v *Invocation) {
	access := Reads
	for _, o := range v.rest() {
		if name, found := strings.CutPrefix(o.Text, "of="); found && !isTerminal(name) {
			v.add(withText(o.Word, name), Writes)
			access = Opens
		}
	}
	for _, o := range v.rest() {
		if name, found := strings.CutPrefix(o.Text, "if="); found {
			v.add(withText(o.Word, name), access)
		}
	}
}

func tarFiles(v *Invocation) {
	archive, hasArchive := v.valueOf("-f", "--file")
	onArchive := Opens
	onMembers := Opens
	switch {
	case v.has("-c", "--create", "-r", "--append", "-u", "--update"):
		onArchive = Writes
		if !hasArchive || isTerminal(archive.Text) {
			onMembers = Reads
		}
	case v.has("-O", "--to-stdout"):
		onMembers = Reads
	case v.has("-x", "--extract", "--get"):
		onMembers = Writes
		v.add(shell.Word{Text: "."}, Writes)
	}
	for _, o := range v.rest() {
		v.addTree(o.Word, onMembers)
	}
	v.dir = v.Dir // -C does not move the archive
	v.add(archive, onArchive)
}

func zipFiles(v *Invocation) {
	for i, o := range v.rest() {
		if i == 0 {
			v.add(o.Word, Writes)
		} else if o.after != "-x" {
			v.addTree(o.Word, Opens)
		}
	}
}

// downloads is for curl and wget, which read file: URLs, and may save under the URL's last name.
func downloads(savesByName func(*Invocation) bool) func(*Invocation) {
	return func(v *Invocation) {
		saves := savesByName(v)
		for _, o := range v.rest() {
			if name, isLocal := strings.CutPrefix(o.Text, "file://"); isLocal {
				v.add(withText(o.Word, name), Reads)
			}
			if saves {
				address, _, _ := strings.Cut(o.Text, "?")
				v.addIncidental(shell.Word{Text: path.Base(address)}, Writes)
			}
		}
	}
}

// rsyncFiles counts a folder that --delete makes the same as another as deleted.
func rsyncFiles(v *Invocation) {
	copies(Opens)(v)
	rest := v.rest()
	deletes := slices.ContainsFunc(v.flags, func(f flag) bool { return strings.HasPrefix(f.name, "--del") })
	if !deletes || len(rest) < 2 || v.has("-n", "--dry-run") {
		return
	}
	isContent := func(o operand) bool { return strings.HasSuffix(o.Text, "/") || path.Base(o.Text) == "." }
	if slices.ContainsFunc(rest[:len(rest)-1], isContent) {
		v.add(rest[len(rest)-1].Word, Deletes)
	}
}

// partitions is for fdisk and its like, which write to a disk unless they are only asked to list it.
func partitions(listing ...string) func(*Invocation) {
	changes := func(o operand) bool {
		return strings.HasPrefix(o.Text, "mk") || o.Text == "rm" || o.Text == "resizepart" || o.Text == "set"
	}
	prints := func(o operand) bool { return o.Text == "print" }
	return func(v *Invocation) {
		lists := v.has(listing...) || slices.ContainsFunc(v.operands, prints)
		wipes := v.has("-Z", "-z", "-o", "-n", "--zap", "--zap-all", "--clear", "--new", "--delete")
		if !lists || wipes || slices.ContainsFunc(v.operands, changes) {
			each(Writes)(v)
		}
	}
}

// dateSets reads an operand that is no +FORMAT as the -s that it stands for.
func dateSets(v *Invocation) {
	isTime := func(o operand) bool { return !strings.HasPrefix(o.Text, "+") }
	if slices.ContainsFunc(v.operands, isTime) && !v.has("-j") {
		v.flags = append(v.flags, flag{name: "-s", role: text})
	}
}
