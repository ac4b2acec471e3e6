package shell

import (
	"slices"
	"strings"
)

var xargsOptions = options{
	valued:   "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s --max-chars -R -S --process-slot-var",
	attached: "-e -i -l",
}

// startEach reads one of the commands that a program starts for its items.
func (r *reader) startEach(c *Command, words []Word, s *state) {
	r.stdout.obscure()
	r.repeats = true
	if r.spend(weight(words)) {
		r.startUnder(c, words, s)
	}
}

func (r *reader) xargs(c *Command, s *state) {
	found, words := xargsOptions.parse(c.Args)
	if len(words) == 0 {
		return
	}
	placeholder, replaces := found.value("-I -i -J --replace")
	if placeholder.Text == "" {
		placeholder.Text = "{}"
	}
	items := xargsItems(r.stdin.take(), found, replaces)
	stdin := r.stdin
	r.stdin = nil
	defer func() { r.stdin = stdin }()
	if replaces {
		for _, item := range items {
			r.startEach(c, r.substitute(words, placeholder.Text, item), s)
		}
		return
	}
	size := max(1, len(items))
	if count, batches := found.value("-n --max-args -L -l --max-lines -s --max-chars"); batches && len(items) > 1 {
		size = 1
		if count.Text != "1" || !found.has("-n --max-args") { // the batches are not worked out
			r.startEach(c, slices.Concat(words, items), s)
			items = []Word{unknownWords}
		}
	}
	if len(items) == 0 {
		r.startEach(c, words, s)
	}
	for batch := range slices.Chunk(items, size) {
		r.startEach(c, slices.Concat(words, batch), s)
	}
}

// xargsItems splits the input of xargs, where it is known.
func xargsItems(input Word, found flags, byLine bool) []Word {
	unknown := []Word{{Text: Unknown, Splits: true, From: input.From}}
	delimiter, delimited := found.value("-d --delimiter")
	var texts []string
	switch {
	case found.has("-a --arg-file -E -e --eof"), len(input.Text) > maxWords:
		return unknown
	case found.has("-0 --null"):
		texts = strings.Split(strings.TrimSuffix(input.Text, "\x00"), "\x00")
	case delimited:
		separator := decodeEscapes(delimiter.Text)
		texts = strings.Split(strings.TrimSuffix(input.Text, separator), separator)
	default:
		texts = splitQuoted(input.Text, byLine)
	}
	var items []Word
	for _, text := range texts {
		items = append(items, Word{Text: text, Splits: strings.Contains(text, Unknown), From: input.From})
	}
	return items
}

// splitQuoted splits at white space, or at line ends, outside quotes.
func splitQuoted(text string, byLine bool) []string {
	var items []string
	var item []byte
	var open byte
	begun := false
	text += "\n"
	for i := 0; i < len(text); i++ {
		c := text[i]
		blank := c == ' ' || c == '\t'
		switch {
		case open != 0 && c == open:
			open = 0
		case open != 0:
			item = append(item, c)
		case c == '\n', blank && (!byLine || !begun):
			if begun {
				items = append(items, string(item))
			}
			item = item[:0]
			begun = false
			continue
		case c == '\'', c == '"':
			open = c
		case c == '\\':
			i++
			item = append(item, text[i])
		default:
			item = append(item, c)
		}
		begun = true
	}
	return items
}

// substitute puts an item in the place of each placeholder.
func (r *reader) substitute(words []Word, placeholder string, item Word) []Word {
	words = slices.Clone(words)
	for i, word := range words {
		count := strings.Count(word.Text, placeholder)
		if count > 0 && r.spend(count*len(item.Text)+len(item.From)) {
			words[i].Text = strings.ReplaceAll(word.Text, placeholder, item.Text)
			words[i].Glob = word.Glob || item.Glob
			words[i].From = slices.Concat(word.From, item.From)
		}
	}
	return words
}
