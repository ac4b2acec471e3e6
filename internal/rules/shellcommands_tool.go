package rules

import (
	"context"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/commands"
	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/paths"
	"toolgate.example/toolgate/internal/shell"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

type shellToolSettings struct {
	Command    texts `key:"command" is:"lone" about:"The argument with a command, as text or a list of words."`
	Keystrokes texts `key:"keystrokes" is:"lone" about:"The argument with text that is typed into a running program."`
	Reads      texts `key:"reads" is:"lone" about:"The argument with a file or folder that is read."`
	Searches   texts `key:"searches" is:"lone" about:"The argument with a glob of the files that are read."`
	Writes     texts `key:"writes" is:"lone" about:"The argument with a file that is written."`
	Patch      texts `key:"patch" is:"lone" about:"The argument with a patch."`
	Unless     texts `key:"unless" is:"lone" about:"An argument with which a call needs no command or patch."`
	Cwd        texts `key:"cwd" is:"lone" about:"The argument with the working folder."`
}

// A shellTool says which of a tool's arguments is what.
type shellTool struct {
	command, keystrokes, reads, searches, writes, patch, unless, cwd []field

	// required names the arguments of which a call must have one.
	required string
}

// toolKinds is what a block's tools can do, taken together.
type toolKinds struct {
	commands bool
	access   commands.Access
	names    []glob.Pattern
}

func (k *toolKinds) include(t *shellTool) {
	k.commands = k.commands || len(t.command) > 0 || len(t.keystrokes) > 0
	if len(t.reads) > 0 || len(t.searches) > 0 {
		k.access |= commands.Reads
	}
	if len(t.writes) > 0 {
		k.access |= commands.Writes
	}
	if len(t.patch) > 0 {
		k.access |= commands.Deletes
	}
}

func (l *Loader) shellTool(name packfile.At[string], written *shellToolSettings) *shellTool {
	t := &shellTool{
		command:    l.fields(written.Command),
		keystrokes: l.fields(written.Keystrokes),
		reads:      l.fields(written.Reads),
		searches:   l.fields(written.Searches),
		writes:     l.fields(written.Writes),
		patch:      l.fields(written.Patch),
		unless:     l.fields(written.Unless),
		cwd:        l.fields(written.Cwd),
		required:   strings.Join(append(packfile.Values(written.Command), packfile.Values(written.Patch)...), " or "),
	}
	var kinds toolKinds
	kinds.include(t)
	if !kinds.commands && kinds.access == 0 {
		l.File.Errorf(name.Position, "say which argument to judge, such as {command: command} or {reads: file_path}")
	}
	return t
}

// A CommandReading is what shell-commands makes of one argument: commands, or else files.
type CommandReading struct {
	Pointer string
	Line    *commands.Line
	Files   []commands.File

	folder  string
	isTyped bool // it may be meant for a program other than a shell
}

// A callReading is the arguments of one call, and the findings for those that could not be read.
type callReading struct {
	by       *source
	call     *tool.Call
	folder   string
	parts    []CommandReading
	findings []decision.Finding
}

func (t *shellTool) read(ctx context.Context, by *source, call *tool.Call) *callReading {
	r := &callReading{by: by, call: call}
	for _, folder := range r.texts(t.cwd) {
		r.folder = folder.text
	}
	for _, found := range r.values(t.command) {
		r.addCommand(found)
	}
	for _, patch := range r.texts(t.patch) {
		r.addFiles(patch.pointer, commands.PatchedFiles(r.folder, patch.text)...)
	}
	if t.required != "" && len(r.parts) == 0 && len(r.values(t.unless)) == 0 && len(r.findings) == 0 {
		r.refuse("", "the call to %s has no argument %s, so it cannot be judged; send it there", tool.Quoted(call.Name), t.required)
	}
	for _, typed := range r.texts(t.keystrokes) {
		line := commands.Read(commands.Typed(ctx, typed.text), r.folder)
		r.parts = append(r.parts, CommandReading{Pointer: typed.pointer, Line: line, isTyped: true})
	}
	r.addPaths(t)
	return r
}

func (r *callReading) addPaths(t *shellTool) {
	for _, name := range r.texts(t.writes) {
		r.addFiles(name.pointer, commands.File{Path: r.resolve(name.text), Access: commands.Writes})
	}
	searched := r.folder
	for _, name := range r.texts(t.reads) {
		searched = r.resolve(name.text)
		r.addFiles(name.pointer, commands.ReadFiles(searched)...)
	}
	for _, globs := range r.texts(t.searches) {
		var files []commands.File
		for glob := range strings.FieldsSeq(globs.text) {
			files = append(files, commands.SearchedFiles(searched, glob)...)
		}
		r.addFiles(globs.pointer, files...)
	}
}

// resolve reads a path as leniently as file tools do.
func (r *callReading) resolve(name string) string {
	return paths.Join(r.folder, strings.TrimPrefix(strings.TrimSpace(name), "file://"))
}

func (r *callReading) addFiles(pointer string, files ...commands.File) {
	r.parts = append(r.parts, CommandReading{Pointer: pointer, Files: files})
}

func (r *callReading) addCommand(found fieldValue) {
	var read []*shell.Command
	var err error
	if text, isText := found.value.(string); isText {
		read, err = shell.Read(text)
	} else {
		var words []string
		for _, word := range r.textsIn(found) {
			words = append(words, word.text)
		}
		read, err = readWords(words)
	}
	if err != nil {
		r.refuse(found.pointer, "%v", err)
		return
	}
	r.parts = append(r.parts, CommandReading{Pointer: found.pointer, Line: commands.Read(read, r.folder), folder: r.folder})
}

// readWords takes a list of one for a whole command, as tools that join the words for a shell do.
func readWords(words []string) ([]*shell.Command, error) {
	if len(words) == 1 {
		return shell.Read(words[0])
	}
	return shell.ReadArgs(words)
}

func (r *callReading) refuse(pointer, format string, args ...any) {
	r.findings = append(r.findings, r.by.withoutMessage().finding(decision.UnreadableCall, r.call.Name, pointer, format, args...))
}

// values leaves out nulls, which models send for arguments that they do not use.
func (r *callReading) values(fields []field) []fieldValue {
	if len(fields) == 0 || len(r.findings) > 0 {
		return nil
	}
	values, findings := r.by.lookUp(fields, r.call)
	r.findings = append(r.findings, findings...)
	return slices.DeleteFunc(values, func(found fieldValue) bool { return found.value == nil })
}

// A textArgument is a string among a call's arguments.
type textArgument struct{ pointer, text string }

func (r *callReading) texts(fields []field) []textArgument {
	var all []textArgument
	for _, found := range r.values(fields) {
		all = append(all, r.textsIn(found)...)
	}
	return all
}

// textsIn takes a text or a list of them, and refuses all else.
func (r *callReading) textsIn(found fieldValue) []textArgument {
	list, isList := found.value.([]tree)
	if !isList {
		list = []tree{found.value}
	}
	all := make([]textArgument, len(list))
	for i, entry := range list {
		text, isScalar := scalarText(entry)
		if !isScalar {
			r.refuse(found.pointer, "%s is neither text nor a list of words; send it as text", argumentAt(found.pointer))
			return nil
		}
		all[i] = textArgument{pointer: found.pointer, text: text}
	}
	return all
}
