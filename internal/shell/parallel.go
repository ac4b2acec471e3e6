package shell

import (
	"slices"
	"strings"
)

var parallelOptions = options{valued: "-j --jobs -P --max-procs -n --max-args -N -L -I -a --arg-file -d --delimiter -C --colsep " +
	"-S --sshlogin --joblog --results --timeout --delay --retries --halt --tmpdir --workdir --wd --env --block --load --tagstring"}

func (r *reader) parallel(c *Command, s *state) {
	found, words := parallelOptions.parse(c.Args)
	size := slices.IndexFunc(words, isItemSeparator)
	var items []Word
	if size < 0 {
		size = len(words)
		items = xargsItems(r.stdin.take(), found, true)
	} else {
		items = parallelItems(words[size:])
	}
	template := joinWords(words[:size], " ")
	if found.has("-q --quote") {
		template.Text = quote(words[:size])
	}
	if placeholder, ok := found.value("-I"); ok && placeholder.Text != "" {
		template.Text = strings.ReplaceAll(template.Text, placeholder.Text, "{}")
	}
	text := derivedItem.ReplaceAllString(template.Text, Unknown)
	if text == template.Text && !strings.Contains(text, "{}") {
		text += " {}"
	}
	r.repeats = true
	for _, item := range items {
		if size > 0 && item.Known() { // with no command, the items are the commands
			item.Text = quote([]Word{item})[1:]
		}
		r.runShell(c, r.substitute([]Word{template.withText(text)}, "{}", item)[0], nil, s)
	}
}

func isItemSeparator(word Word) bool {
	return strings.HasPrefix(word.Text, ":::")
}

// parallelItems gives the items after :::. Those of files, or of several
// lists together, are unknown.
func parallelItems(words []Word) []Word {
	if words[0].Text != ":::" || len(words) == 1 || slices.ContainsFunc(words[1:], isItemSeparator) {
		return []Word{unknownWords}
	}
	return words[1:]
}
