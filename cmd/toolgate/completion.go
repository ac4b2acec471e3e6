package main

import (
	"embed"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"toolgate.example/toolgate/internal/preset"
)

// completionScripts ask the program itself for candidates, so they never go
// stale. If there is none, the shell offers files. A release ships the same files.
//
//go:embed completions
var completionScripts embed.FS

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c *completionCommand) Run() error {
	script, err := completionScripts.ReadFile("completions/toolgate." + c.Shell)
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(script)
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
	words := candidates(node, strings.HasPrefix(partial, "-"))
	if mayBePreset(node, c.Words) {
		for _, name := range preset.Names() {
			words = append(words, preset.Prefix+name)
		}
	}
	for _, word := range words {
		if strings.HasPrefix(word, partial) {
			fmt.Println(word)
		}
	}
	return nil
}

// mayBePreset reports whether the last word is a pack's, and starts like a preset.
// A shorter start is left to the shell's files: "p" is more often pack.yaml.
func mayBePreset(node *kong.Node, words []string) bool {
	last := len(words) - 1
	if last < 1 || !strings.HasPrefix(words[last], "pre") {
		return false
	}
	takesPacks := slices.ContainsFunc(node.Positional, func(argument *kong.Positional) bool { return argument.Name == "pack" })
	return takesPacks || words[last-1] == "--pack" || words[last-1] == "--baseline" || preset.Is(words[last])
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
	if node.Name == "init" {
		for _, starter := range preset.Starters() {
			words = append(words, starter.Name)
		}
	}
	for _, argument := range node.Positional {
		if argument.Enum != "" {
			words = append(words, argument.EnumSlice()...)
		}
	}
	return words
}
