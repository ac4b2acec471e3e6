package agents

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// An agent is a program with settings of its own for where its traffic goes.
type agent struct {
	name, title, npmPackage string
	prepare                 func(*Launch, start) error
}

var known = []*agent{
	{"claude", "Claude Code", "@anthropic-ai/claude-code", (*Launch).prepareClaude},
	{"codex", "Codex", "@openai/codex", (*Launch).prepareCodex},
	{"gemini", "Gemini CLI", "@google/gemini-cli", (*Launch).prepareGemini},
	{"opencode", "opencode", "opencode-ai", (*Launch).prepareOpencode},
}

// A start is a place where the command starts an agent.
type start struct {
	agent *agent
	// program is the words that start it, and args are its own.
	program, args []string
	// script names the wrapper in whose text it is started, where its arguments are out of reach.
	script string
	// isByName says that the script calls it by name, on a PATH that it has changed.
	isByName bool
}

func (s start) isDirect() bool { return s.script == "" }

// setArgs replaces the agent's own arguments.
func (l *Launch) setArgs(s start, args []string) { l.Args = slices.Concat(s.program, args) }

// findAgents looks on the command line, and failing that in the text of a wrapper.
// One that a wrapper starts by its bare name is left to [Launch.Intercept].
func (l *Launch) findAgents() ([]start, error) {
	found := l.locate(l.Args)
	if found.agent == nil || l.namesPackageScript(l.Args[:found.at+1]) {
		return l.findInScripts()
	}
	end := found.at + 1
	if programName(l.Args[0]) == "npm" && end < len(l.Args) && l.Args[end] == "--" {
		end++
	}
	one := start{agent: found.agent, program: l.Args[:end], args: l.Args[end:], script: found.wrapper}
	if !one.isDirect() {
		one.program = l.Args[found.at:end]
	}
	return []start{one}, l.checkWrappers(l.Args[:found.at+1])
}

// agentNamed knows an agent by its npm package, by the path of its program, or,
// where the word stands for a program, by its bare name.
func (l *Launch) agentNamed(word string, isProgram bool) *agent {
	for _, a := range known {
		if a.isPackage(word) {
			return a
		}
	}
	isPath := filepath.Base(word) != word
	if !isPath && !isProgram {
		return nil
	}
	path := l.lookPath(word)
	if isPath && path == "" {
		return nil
	}
	target, _ := filepath.EvalSymlinks(path)
	for _, a := range known {
		if a.isAt(word) || a.isAt(target) {
			return a
		}
	}
	return nil
}

func (a *agent) isPackage(word string) bool {
	spec := strings.TrimPrefix(word, "npm:")
	return spec == a.npmPackage || strings.HasPrefix(spec, a.npmPackage+"@")
}

// isAt also knows the files of the agents' packages, installers and release archives.
func (a *agent) isAt(path string) bool {
	name := programName(path)
	platform, hasPrefix := strings.CutPrefix(name, a.name+"-")
	isRelease := hasPrefix && (strings.HasPrefix(platform, "x86_64-") || strings.HasPrefix(platform, "aarch64-"))
	folder := filepath.ToSlash(filepath.Dir(path))
	isEntry := slices.Contains([]string{"cli", "cli-wrapper", "index"}, name) && strings.Contains(folder, "/"+a.npmPackage)
	return name == a.name || isRelease || isEntry || strings.HasSuffix(folder, "/"+a.name+"/versions")
}

func programName(path string) string {
	name := filepath.Base(path)
	if slices.Contains([]string{".exe", ".cmd", ".js", ".cjs", ".mjs"}, filepath.Ext(name)) {
		return strings.TrimSuffix(name, filepath.Ext(name))
	}
	return name
}

// lookPath returns the program that a word names, or "" if there is none.
func (l *Launch) lookPath(word string) string {
	if filepath.Base(word) != word {
		word = l.absolute(word)
	}
	path, err := exec.LookPath(word)
	if err != nil {
		return ""
	}
	return path
}
