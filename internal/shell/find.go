package shell

import (
	"regexp"
	"slices"
	"strings"
)

func (r *reader) find(c *Command, s *state) {
	args := c.Args
	for len(args) > 0 && listed("-H -L -P -E -X -x -s -O1 -O2 -O3 --", args[0].Text) {
		args = args[1:]
	}
	var files []Word
	for len(args) > 0 && !isFlag(args[0].Text) && !listed("( !", args[0].Text) {
		files = append(files, args[0].withText(strings.TrimSuffix(args[0].Text, "/")+"/"+Unknown))
		args = args[1:]
	}
	if files == nil {
		files = []Word{{Text: "./" + Unknown}}
	}
	for len(args) > 0 {
		action := args[0].Text
		args = args[1:]
		if !listed("-exec -execdir -ok -okdir", action) {
			continue
		}
		size := actionSize(args)
		inner := s
		if strings.HasSuffix(action, "dir") {
			inner = s.in(unknownWord)
		}
		for _, file := range files {
			r.startEach(c, r.substitute(args[:size], "{}", file), inner)
		}
		args = args[size:]
	}
}

// actionSize is the number of words before the ";" or "{} +" that ends an -exec.
func actionSize(args []Word) int {
	for i, arg := range args {
		if arg.Text == ";" || (arg.Text == "+" && i > 0 && args[i-1].Text == "{}") {
			return i
		}
	}
	return len(args)
}

// derivedItem matches the placeholders for a part of an item, such as {.} and {2}.
var derivedItem = regexp.MustCompile(`\{[0-9]*(\.|/|//|/\.|#|%)\}|\{[0-9]+\}`)

func (r *reader) fd(c *Command, s *state) {
	start := slices.IndexFunc(c.Args, func(arg Word) bool { return listed("-x --exec -X --exec-batch", arg.Text) })
	if start < 0 || start == len(c.Args)-1 {
		return
	}
	words := slices.Clone(c.Args[start+1:])
	words = words[:actionSize(words)]
	placed := false
	for i, word := range words {
		words[i].Text = strings.ReplaceAll(derivedItem.ReplaceAllString(word.Text, Unknown), "{}", Unknown)
		placed = placed || words[i].Text != word.Text
	}
	if !placed {
		words = append(words, unknownWord)
	}
	r.startEach(c, words, s)
}
