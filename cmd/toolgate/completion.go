package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// The scripts ask the program itself, so they never go stale. With no candidate, the shell offers files.
var completionScripts = map[string]string{
	"bash": `_toolgate() {
  local IFS=$'\n'
  COMPREPLY=($(compgen -W "$("$1" candidates -- "${COMP_WORDS[@]:1:COMP_CWORD}")" -- "$2"))
}
complete -o default -F _toolgate toolgate
`,
	"zsh": `_toolgate() {
  local -a found=(${(f)"$($words[1] candidates -- "${(@)words[2,CURRENT]}")"})
  compadd -a found || _files
}
compdef _toolgate toolgate
`,
	"fish": `complete -c toolgate -a '(toolgate candidates -- (commandline -opc)[2..-1] (commandline -ct | string collect -a))'
`,
}

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c *completionCommand) Run() error {
	_, err := fmt.Print(completionScripts[c.Shell])
	return err
}

type candidatesCommand struct {
	Words []string `arg:"" optional:"" help:"The words so far. The last is the one to complete."`
}

func (c *candidatesCommand) Run(parsed *kong.Context) error {
	node := parsed.Model.Node
	last := ""
	for i, word := range c.Words {
		at := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == word })
		last = word
		if at >= 0 && i < len(c.Words)-1 {
			node = node.Children[at]
		}
	}
	fitting := slices.DeleteFunc(candidates(node, strings.HasPrefix(last, "-")), func(word string) bool { return !strings.HasPrefix(word, last) })
	_, err := fmt.Print(strings.Join(append(fitting, ""), "\n"))
	return err
}

func candidates(node *kong.Node, isFlag bool) (words []string) {
	if isFlag {
		for _, flag := range slices.Concat(node.AllFlags(true)...) {
			words = append(words, "--"+flag.Name)
		}
		return words
	}
	for _, child := range node.Children {
		if !child.Hidden {
			words = append(words, child.Name)
		}
	}
	for _, argument := range node.Positional {
		if argument.Enum != "" {
			words = append(words, argument.EnumSlice()...)
		}
	}
	return words
}
