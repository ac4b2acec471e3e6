package commands

import (
	"strings"

	"toolgate.example/toolgate/internal/paths"
	"toolgate.example/toolgate/internal/shell"
)

// patchHeaders start the lines that name a file, in apply_patch's format and in git's.
var patchHeaders = []struct {
	prefix string
	access Access
}{
	{"*** Add File:", Writes},
	{"*** Update File:", Writes},
	{"*** Move to:", Writes},
	{"*** Delete File:", Deletes},
	{"rename from ", Deletes},
	{"rename to ", Writes},
	{"copy to ", Writes},
}

// PatchedFiles are those that a patch changes, when it is applied in a folder.
func PatchedFiles(folder, patch string) []File {
	var files []File
	add := func(name string, access Access) {
		name = strings.Trim(strings.TrimSpace(name), `"`)
		if name != "" && name != "/dev/null" {
			files = append(files, File{Path: paths.Join(folder, name), Access: access})
		}
	}
	previous := ""
	for line := range strings.Lines(patch) {
		trimmed := strings.TrimSpace(line) // as apply_patch does
		for _, header := range patchHeaders {
			name, found := strings.CutPrefix(trimmed, header.prefix)
			if found && (header.prefix[0] == '*' || line[0] != ' ') {
				add(name, header.access)
			}
		}
		if strings.HasPrefix(line, "+++ ") && strings.HasPrefix(previous, "--- ") {
			add(diffName(previous, "a/"), Writes)
			add(diffName(line, "b/"), Writes)
		}
		previous = line
	}
	return files
}

// diffName is the file in a unified diff's header, without git's prefix and diff's date.
func diffName(line, prefix string) string {
	name, _, _ := strings.Cut(line[len("+++ "):], "\t")
	return strings.TrimPrefix(name, prefix)
}

// appliesPatch is for a program that takes a patch as its input or its argument.
func appliesPatch(v *Invocation) {
	for _, arg := range v.Args {
		v.addPatch(arg.Text)
	}
	v.addPatch(v.Stdin)
}

func (v *Invocation) addPatch(patch string) {
	for _, file := range PatchedFiles("", patch) {
		v.add(shell.Word{Text: file.Path}, file.Access)
	}
}

// patchFiles is for patch, whose first operand is the file to change.
func patchFiles(v *Invocation) {
	if rest := v.rest(); len(rest) > 0 {
		v.add(rest[0].Word, Writes)
	}
	v.addPatch(v.Stdin)
}

// PatchTool is the name of the tool that Codex also offers as a command.
const PatchTool = "apply_patch"

// IsPatchTool reports whether the command is [PatchTool].
func (v *Invocation) IsPatchTool() bool { return v.name == PatchTool || v.name == "applypatch" }
