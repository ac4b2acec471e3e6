package commands

import (
	"regexp"
	"strings"

	"toolgate.example/toolgate/internal/shell"
)

// scripts returns the programs that sed or awk is given, and notes if one cannot be seen.
func (v *Invocation) scripts() []string {
	var scripts []string
	for _, f := range v.flags {
		v.mayRunOthers = v.mayRunOthers || f.role == script
		if f.role == pattern {
			scripts = append(scripts, f.value.Text)
		}
	}
	if rest := v.rest(); len(v.afterPattern()) < len(rest) {
		scripts = append(scripts, rest[0].Text)
	}
	for _, text := range scripts {
		v.mayRunOthers = v.mayRunOthers || text == shell.Unknown
	}
	return scripts
}

// awkEscapes finds where an awk program may run a command or write a file.
var awkEscapes = regexp.MustCompile(`system\s*\(|getline|print[^;{}]*[>|]`)

func awkFiles(v *Invocation) {
	for _, text := range v.scripts() {
		v.mayRunOthers = v.mayRunOthers || awkEscapes.MatchString(text)
	}
	edits("-i")(v)
}

func sedFiles(v *Invocation) {
	for _, text := range v.scripts() {
		for text != "" {
			text = v.readSedCommand(text)
		}
	}
	edits("-i", "--in-place")(v)
}

// readSedCommand notes what the first command or address of a script does, and returns the rest.
func (v *Invocation) readSedCommand(text string) string {
	command := text[0]
	text = text[1:]
	switch command {
	case '/':
		return afterDelimiter(text, '/')
	case '\\':
		return afterDelimited(text, 1)
	case 's', 'y':
		return afterDelimited(text, 2) // the flags e and w then read as those commands
	case 'e':
		v.mayRunOthers = true
	case 'a', 'c', 'i', '#', 'r', 'R', 'w', 'W':
		argument, rest, _ := strings.Cut(text, "\n")
		v.addSedFile(command, shell.Word{Text: strings.TrimSpace(argument)})
		return rest
	case ':', 'b', 't', 'T':
		if end := strings.IndexAny(text, ";\n"); end >= 0 {
			return text[end:]
		}
		return ""
	}
	return text
}

func (v *Invocation) addSedFile(command byte, file shell.Word) {
	switch command {
	case 'r', 'R':
		v.add(file, Reads)
	case 'w', 'W':
		v.addIncidental(file, Writes)
	}
}

// afterDelimited skips fields that end with the text's first character.
func afterDelimited(text string, fields int) string {
	if text == "" {
		return ""
	}
	rest := text[1:]
	for range fields {
		rest = afterDelimiter(rest, text[0])
	}
	return strings.TrimLeft(rest, "0123456789gpiImM")
}

func afterDelimiter(text string, delimiter byte) string {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case delimiter:
			return text[i+1:]
		}
	}
	return ""
}
