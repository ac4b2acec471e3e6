package commands

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/shell"
)

func git() *program {
	const history = "-S -G -n -O --grep --author --committer --since --until --after --before --skip --max-count"
	const remote = "--upload-pack --receive-pack --exec"
	return &program{
		complete:  true,
		files:     noFiles,
		flags:     flags{folder: "-C", runs: "-c --config-env", text: "--git-dir --work-tree --namespace --attr-source"},
		otherwise: gnu(noFiles, flags{text: "--message"}),
		subcommands: map[string]*program{
			"push": gnu(noFiles, flags{
				text: "-o --push-option --repo --recurse-submodules", runs: remote,
				noValue: "--force --force-with-lease --force-if-includes --follow-tags --delete --dry-run --no-dry-run " +
					"--mirror --all --tags --prune",
			}),
			"fetch pull ls-remote": gnu(noFiles, flags{text: "--depth -j", runs: remote}),
			"clone":                gnu(gitClones, flags{text: "-b --branch --depth -o --origin", runs: "-u --upload-pack -c --config --template"}),
			"commit tag merge notes stash": gnu(noFiles, flags{
				text: "-m --message --author --date -C --fixup --trailer", read: "-F --file", attached: "-S -u",
			}),
			"rebase":   gnu(noFiles, flags{text: "--onto -s -X", runs: "-x --exec"}),
			"clean":    gnu(noFiles, flags{text: "-e --exclude"}),
			"branch":   gnu(noFiles, flags{text: "--sort --format"}),
			"checkout": gnu(gitRestores, flags{text: "-b -B --orphan"}),
			"restore":  gnu(gitRestores, flags{text: "-s --source"}),
			"switch":   gnu(noFiles, flags{text: "-c -C --create --orphan"}),

			"show diff blame annotate cat-file": {files: gitShows, complete: true, flags: flags{text: history + " -L", written: "--output"}},
			"log whatchanged":                   {files: gitLogs, complete: true, flags: flags{text: history, written: "--output"}},
			"grep": gnu(searches("-L", "--name-only"), flags{
				pattern: "-e", script: "-f", text: "-A -B -C -m --max-depth", runs: "-O --open-files-in-pager",
			}),
			"config":   {files: gitConfigures, complete: true, abbreviates: true, foldsCase: true, flags: flags{text: "-f --file --type --default"}},
			"add":      gnu(gitAdds, flags{noValue: "--force"}),
			"rm":       gnu(gitRemoves, nil),
			"mv":       gnu(copies(Deletes), nil),
			"apply am": gnu(appliesPatch, nil),
		},
	}
}

// gitShows reads paths, also in the form revision:path.
func gitShows(v *Invocation) {
	if v.has("--stat", "--name-only", "--name-status", "--numstat", "--quiet", "-e") && !v.has("-p", "--patch") {
		return
	}
	for _, o := range v.rest() {
		isExcluded := strings.HasPrefix(o.Text, ":!") || strings.HasPrefix(o.Text, ":^") || strings.HasPrefix(o.Text, ":(exclude")
		if !isExcluded {
			v.add(shell.Word{Text: o.Text[strings.LastIndexByte(o.Text, ':')+1:], Glob: true}, Reads)
		}
	}
}

func gitLogs(v *Invocation) {
	if v.has("-p", "-u", "--patch") {
		gitShows(v)
	}
}

// gitAdds leaves alone the project's own files, unless they are ignored ones that are forced in.
func gitAdds(v *Invocation) {
	isForced := v.has("-f", "--force")
	for _, o := range v.rest() {
		if isForced || !strings.HasPrefix(below(v.dir, o.Text), shell.Start) {
			v.add(o.Word, Opens)
		}
	}
}

// gitRestores counts files that are taken from another revision, and not changes that are undone.
func gitRestores(v *Invocation) {
	files := v.rest()
	switch {
	case v.has("-s", "--source"):
	case v.operands[0].Text == "checkout" && len(files) > 1 && slices.IndexFunc(v.Args, isEndOfFlags) != len(v.Args)-len(files)-1:
		files = files[1:]
	default:
		return
	}
	for _, o := range files {
		v.add(o.Word, Writes)
	}
}

func isEndOfFlags(word shell.Word) bool { return word.Text == "--" }

func gitRemoves(v *Invocation) {
	if !v.has("--cached") {
		each(Deletes)(v)
	}
}

// gitConfigures counts only a file that is named, since setting user.name is everyday work.
func gitConfigures(v *Invocation) {
	file, _ := v.valueOf("-f", "--file")
	if len(v.rest()) > 1 || v.has("--unset", "--unset-all", "-e", "--edit") {
		v.addIncidental(file, Writes)
	} else {
		v.add(file, Reads)
	}
}

// definesAlias reports whether a flag of git makes a subcommand mean another.
func definesAlias(f flag) bool {
	return f.role == runs && strings.HasPrefix(strings.ToLower(f.value.Text), "alias.")
}
