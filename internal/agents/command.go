package agents

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// packageRunners start the first word that is no flag.
	packageRunners = []string{"npx", "pnpx", "bunx"}
	// packageManagers run the scripts of package.json, with node_modules/.bin first on PATH.
	packageManagers = []string{"npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all", "concurrently"}
	// packageCommands are the subcommands that name a package and do not start it.
	packageCommands = strings.Fields("install i add remove rm uninstall update up upgrade view info show ls list why outdated pack link pull")

	// launchers start the program that a later word names, with the words after it.
	launchers = slices.Concat(packageRunners, strings.Fields(`npm pnpm yarn bun node deno mise asdf volta corepack
		timeout nice ionice nohup setsid taskset time stdbuf caffeinate firejail strace xargs exec command`))
	// isolators start a program with other variables, or away from this loopback.
	isolators = []string{"env", "sudo", "doas", "su", "ssh", "docker", "podman"}
	// inertPrograms start none of their arguments.
	inertPrograms = strings.Fields(`echo printf print ls cat head tail grep rg wc diff cmp file stat du test which type
		readlink realpath dirname basename cp mv ln rm chmod chown touch mkdir sha256sum shasum true false`)

	scriptExtensions = []string{".js", ".cjs", ".mjs", ".ts", ".py", ".sh"}
	assignment       = regexp.MustCompile(`^\w+\+?=`)
)

// A place is where the words of one command name an agent.
type place struct {
	agent *agent // nil if they name none
	at    int
	// wrapper is the unknown program that is handed the agent's path, if that is how it is named.
	wrapper string
	// isInert says that the command starts nothing further.
	isInert bool
}

// locate follows a command from launcher to launcher, to the program that it starts.
func (l *Launch) locate(words []string) place {
	program := "" // the last one so far, whose argument the next word is
	for i, word := range words {
		previous := ""
		if i > 0 {
			previous = words[i-1]
		}
		isLaunched := program == "" || isLauncher(program)
		isPackageFlag := isLaunched && (previous == "--package" || (previous == "-p" && slices.Contains(packageRunners, program)))
		if isPackageFlag || assignment.MatchString(word) {
			continue
		}
		found := l.agentNamed(word, isLaunched)
		name := programName(word)
		isProgram := isLaunched && l.isLaunchedProgram(program, previous, word)
		switch {
		case found != nil && program == "" && found.isPackage(word):
			return place{} // a package needs a launcher
		case found != nil && isLaunched:
			return place{agent: found, at: i}
		case found != nil && l.lookPath(word) != "":
			return place{agent: found, at: i, wrapper: program}
		case isProgram && slices.Contains(inertPrograms, name) && !slices.Contains(packageManagers, program):
			return place{isInert: true}
		case (name == "docker" || name == "podman") && !slices.Contains(words, "run") && !slices.Contains(words, "exec"):
			return place{isInert: true}
		case program == "command" && strings.EqualFold(word, "-v"):
			return place{isInert: true}
		case slices.Contains(packageManagers, program) && slices.Contains(packageCommands, word):
			return place{isInert: true}
		case program == "npm" && (word == "run" || word == "run-script"):
			return place{}
		case isLauncher(name):
			program = name
		case isProgram:
			program = filepath.Base(word)
		}
	}
	return place{}
}

func isLauncher(name string) bool {
	return slices.Contains(launchers, name) || slices.Contains(isolators, name)
}

// isLaunchedProgram tells the program that a launcher starts from the launcher's own arguments.
func (l *Launch) isLaunchedProgram(launcher, previous, word string) bool {
	if launcher == "" || slices.Contains(scriptExtensions, filepath.Ext(word)) {
		return true
	}
	mayBeValue := strings.HasPrefix(previous, "-") && !slices.Contains([]string{"--", "-y", "--yes"}, previous)
	if mayBeValue || strings.HasPrefix(word, "-") {
		return false
	}
	isRemote := slices.Contains([]string{"su", "ssh", "docker", "podman"}, launcher)
	return slices.Contains(packageRunners, launcher) || (!isRemote && l.lookPath(word) != "")
}

// isolatorIn returns the first of the words that gives a program another environment, or "".
// env does so only if it drops PATH or a base URL.
func isolatorIn(words []string) string {
	for i, word := range words {
		name := programName(word)
		if name == "env" && !dropsVariables(words[i+1:]) {
			continue
		}
		if slices.Contains(isolators, name) {
			return name
		}
	}
	return ""
}

var (
	clearingFlag   = regexp.MustCompile(`^(-|-[v0]*i.*|--ignore-env.*)$`)
	neededVariable = regexp.MustCompile(`^(-u|--unset=)?(PATH|\w+_BASE_URL|OPENCODE_CONFIG_CONTENT)$`)
)

// dropsVariables reads the arguments of env.
func dropsVariables(args []string) bool {
	for i, arg := range args {
		if clearingFlag.MatchString(arg) || neededVariable.MatchString(arg) {
			return true
		}
		isValue := i > 0 && slices.Contains([]string{"-u", "--unset", "-C", "--chdir"}, args[i-1])
		if !isValue && !strings.HasPrefix(arg, "-") {
			return false
		}
	}
	return false
}

var (
	// shellToken is a comment, the end of a command, or a word. Brackets and
	// commas part words too, for the lists in scripts of other languages.
	shellToken = regexp.MustCompile(`#.*|[\n;&|()\x60]|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s;&|()\x60,\[\]"'\\])+`)
	quoting    = regexp.MustCompile(`"((?:\\.|[^"\\])*)"|'([^']*)'|\\(.)`)

	// printedText starts a here-document that cat prints or saves, and pipes nowhere.
	printedText = regexp.MustCompile(`^\s*cat\s[^|;]*<<-?\s*['"]?(\w+)[^|;]*$`)

	shellKeywords = strings.Fields("if then elif else while until do ! { }")
)

// splitCommands returns the words of each command in a script, without their quotes.
func splitCommands(text string) (commands [][]string) {
	var words []string
	for _, token := range shellToken.FindAllString(strings.ReplaceAll(withoutPrintedText(text), "\\\n", " ")+"\n", -1) {
		switch {
		case token[0] == '#', len(words) == 0 && slices.Contains(shellKeywords, token):
		case len(token) > 1 || !strings.ContainsAny(token, "\n;&|()`"):
			words = append(words, quoting.ReplaceAllString(token, "$1$2$3"))
		case len(words) > 0:
			commands = append(commands, words)
			words = nil
		}
	}
	return commands
}

// withoutPrintedText leaves out here-documents such as a usage message, but for the lines that run a command.
func withoutPrintedText(text string) string {
	var kept strings.Builder
	end := ""
	for line := range strings.Lines(text) {
		if end == "" || strings.Contains(line, "$(") {
			kept.WriteString(line)
		}
		if strings.TrimSpace(line) == end {
			end = ""
		}
		if match := printedText.FindStringSubmatch(line); match != nil && end == "" {
			end = match[1]
		}
	}
	return kept.String()
}
