package commands

import (
	"path"
	"strings"

	"toolgate.example/toolgate/internal/paths"
	"toolgate.example/toolgate/internal/shell"
)

// An Access is a set of things done to a file.
type Access uint8

// The kinds of access. Each includes those that it implies.
const (
	Opens   Access = 1
	Reads          = Opens | 1<<1 // its content is shown or sent
	Writes         = Opens | 1<<2
	Deletes        = Writes | 1<<3
)

// Includes reports whether a does all that other does.
func (a Access) Includes(other Access) bool { return a&other == other }

// String is the verb for the access.
func (a Access) String() string {
	switch {
	case a.Includes(Deletes):
		return "deletes"
	case a.Includes(Writes):
		return "writes"
	case a.Includes(Reads):
		return "reads"
	}
	return "opens"
}

// A File is a path that a command or a tool touches.
type File struct {
	// Path is relative only if the starting folder is unknown. It may hold [shell.Unknown].
	Path   string
	Glob   bool
	Access Access
	// Incidental marks a write by a redirection or a flag, which the program's name does not suggest.
	Incidental bool

	parsed paths.Name // Path, from the first comparison on
}

// In returns the pattern of a list that covers the file.
func (f *File) In(list *paths.List) (pattern string, found bool) {
	if f.Glob {
		return list.MatchGlob(f.Path)
	}
	if f.parsed == nil {
		f.parsed = paths.Parse(f.Path)
	}
	return list.MatchName(f.parsed)
}

// SearchedFiles are those that a search tool's glob chooses below a folder.
func SearchedFiles(folder, glob string) []File {
	if strings.Contains(glob, ",") && !strings.Contains(glob, "{") { // a list, as in *.ts,*.js
		var files []File
		for one := range strings.SplitSeq(glob, ",") {
			files = append(files, SearchedFiles(folder, one)...)
		}
		return files
	}
	if glob == "" || strings.HasPrefix(glob, "!") {
		return nil
	}
	files := []File{{Path: paths.Join(folder, glob), Glob: true, Access: Reads}}
	// Unlike a shell's, such a star may stand for nothing before a dot: *.env finds .env.
	dir, name := path.Split(glob)
	if len(name) > len("*.*") && strings.HasPrefix(name, "*.") {
		files = append(files, File{Path: paths.Join(folder, dir+name[1:]), Glob: true, Access: Reads})
	}
	return files
}

// ReadFiles are those that a tool reads when it is given a file or a folder.
func ReadFiles(name string) []File {
	files := []File{{Path: name, Access: Reads}}
	if isHidden(name) {
		files = append(files, File{Path: name + "/*", Glob: true, Access: Reads})
	}
	return files
}

func isHidden(name string) bool {
	name = path.Base(name)
	return len(name) > len("..") && name[0] == '.'
}

// listFiles fills in Files.
func (v *Invocation) listFiles() {
	for _, f := range v.flags {
		if f.role == folder && f.hasValue {
			v.dir = below(v.dir, f.value.Text)
		}
	}
	for i := range v.flags {
		v.addFlagFile(&v.flags[i])
	}
	switch {
	case v.Function:
	case v.program.files != nil:
		v.program.files(v)
	case !v.Wraps:
		opensArguments(v)
	}
	for _, redirect := range v.Redirects {
		v.dir = redirect.Dir
		if redirect.Write {
			v.addIncidental(redirect.Path, Writes)
		}
		if redirect.Read && v.program.quiet {
			v.add(redirect.Path, Opens)
		} else if redirect.Read {
			v.add(redirect.Path, Reads)
		}
	}
}

func (v *Invocation) addFlagFile(f *flag) {
	if !f.hasValue {
		return
	}
	switch f.role {
	case read:
		v.add(f.value, Reads)
	case script:
		v.add(f.value, Opens)
	case written:
		v.addIncidental(f.value, Writes)
	case include:
		v.Files = append(v.Files, SearchedFiles(v.resolve("."), f.value.Text)...)
	case upload:
		v.add(withText(f.value, uploadedFile(f)), Reads)
	default:
	}
}

// uploadedFile is the file in @file, name=@file;type=… or name=<file, or else empty.
func uploadedFile(f *flag) string {
	value := f.value.Text
	at := strings.IndexAny(value, "@<")
	isNamed := at > 0 && (value[at-1] == '=' || f.name == "--data-urlencode")
	if at != 0 && !isNamed {
		return ""
	}
	name, _, _ := strings.Cut(value[at+1:], ";")
	return strings.Trim(name, `"`)
}

// add notes an access to the file that a word names.
func (v *Invocation) add(word shell.Word, access Access) {
	if word.Text == "" || word.Text == "-" {
		return
	}
	if !word.Known() {
		found := v.foundBy(word)
		for _, name := range found {
			v.addKnown(name, access)
		}
		// What a filter finds in /home is not a whole home folder.
		if len(found) > 0 && access.Includes(Deletes) {
			return
		}
		word = withUnknownEnd(word)
	}
	v.addKnown(word, access)
}

func (v *Invocation) addKnown(word shell.Word, access Access) {
	name := v.resolve(word.Text)
	if access == Deletes && v.line.isFreshClone(name) {
		access = Writes
	}
	if word.Glob && access.Includes(Deletes) {
		emptied := strings.TrimRight(name, "*/")
		if strings.HasPrefix(name[len(emptied):], "/*") {
			v.Files = append(v.Files, File{Path: emptied + "/", Glob: true, Access: access})
		}
	}
	v.Files = append(v.Files, File{Path: name, Glob: word.Glob, Access: access})
}

// minStem is how much of a name must be spelt out before an unknown end counts as a glob.
const minStem = 3

// withUnknownEnd reads .env$suffix as .env*.
func withUnknownEnd(word shell.Word) shell.Word {
	stem, endsUnknown := strings.CutSuffix(word.Text, shell.Unknown)
	name := stem[strings.LastIndexByte(stem, '/')+1:]
	if endsUnknown && len(name) >= minStem && !strings.Contains(name, shell.Unknown) {
		return shell.Word{Text: stem + "*", Glob: true}
	}
	return word
}

func (v *Invocation) addIncidental(word shell.Word, access Access) {
	first := len(v.Files)
	v.add(word, access)
	for i := first; i < len(v.Files); i++ {
		v.Files[i].Incidental = true
	}
}

// addTree is add for a program that descends into folders. A hidden folder
// stands for its files, since that is where programs keep credentials.
func (v *Invocation) addTree(word shell.Word, access Access) {
	v.add(word, access)
	if isHidden(v.resolve(word.Text)) {
		v.addKnown(shell.Word{Text: word.Text + "/*", Glob: true}, access)
	}
}

// resolve spells a path as package paths reads it.
func (v *Invocation) resolve(name string) string {
	name = below(v.dir, name)
	if rest, isHome := strings.CutPrefix(name, shell.Home); isHome {
		return "~" + rest
	}
	rest, isRelative := strings.CutPrefix(name, shell.Start)
	switch {
	case !isRelative:
		return name
	case v.line.start != "":
		return path.Clean(v.line.start + rest)
	case len(rest) > 1:
		return rest[1:]
	}
	return "."
}

// below joins a path to a folder. Both may start with a mark.
func below(dir, name string) string {
	for _, root := range []string{"/", "~", shell.Home, shell.Start} {
		if strings.HasPrefix(name, root) {
			return name
		}
	}
	if name == "." {
		return dir
	}
	return dir + "/" + strings.TrimLeft(name, "/")
}
