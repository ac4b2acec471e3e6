package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// completionScripts ask the program itself for candidates, so they never go
// stale. If there is none, the shell offers files.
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

func (c *candidatesCommand) Run(parsed *kong.Context) error { //nolint:unparam // kong needs this signature
	node := parsed.Model.Node
	partial := ""
	if len(c.Words) > 0 {
		last := len(c.Words) - 1
		node = commandAt(node, c.Words[:last])
		partial = c.Words[last]
	}
	for _, word := range candidates(node, strings.HasPrefix(partial, "-")) {
		if strings.HasPrefix(word, partial) {
			fmt.Println(word)
		}
	}
	return nil
}

// commandAt follows the words that name subcommands, and skips the others.
func commandAt(node *kong.Node, words []string) *kong.Node {
	for _, word := range words {
		at := slices.IndexFunc(node.Children, func(child *kong.Node) bool { return child.Name == word })
		if at >= 0 {
			node = node.Children[at]
		}
	}
	return node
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
