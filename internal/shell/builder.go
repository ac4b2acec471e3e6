package shell

import (
	"slices"
	"strings"
)

const whitespace = " \t\n"

// builder gathers the parts of words.
type builder struct {
	splits bool // and globs: the words are a command's
	words  []Word

	current Word
	longer  []byte // the text, once it has more than one part
	begun   bool
	bracket bool // an unquoted [ is open
}

func (b *builder) add(part Word) {
	if b.current.Text == "" {
		b.current.Text = part.Text
	} else if part.Text != "" {
		if b.longer == nil {
			b.longer = []byte(b.current.Text)
		}
		b.longer = append(b.longer, part.Text...)
	}
	b.begun = true
	b.current.Glob = b.current.Glob || part.Glob
	b.current.Splits = b.current.Splits || part.Splits
	b.current.From = append(b.current.From, part.From...)
	if part.content != nil {
		b.current.content = part.content
	}
}

func (b *builder) addUnquoted(text string) {
	if text == "" {
		return
	}
	part := Word{Text: text}
	if b.splits {
		b.bracket = b.bracket || strings.Contains(text, "[")
		part.Glob = strings.ContainsAny(text, "*?") || (b.bracket && strings.Contains(text, "]"))
		part.Splits = !part.Known()
	}
	b.add(part)
}

// split adds a value in fields. White space around another separator counts
// with it as one.
func (b *builder) split(value Word, separators string) {
	text := value.Text
	afterSpace := false
	for {
		size := strings.IndexAny(text, separators)
		if size < 0 {
			size = len(text)
		}
		if size > 0 {
			b.addUnquoted(text[:size])
			b.add(Word{From: value.From, content: value.content})
			afterSpace = false
		}
		if size == len(text) {
			return
		}
		if strings.IndexByte(whitespace, text[size]) >= 0 {
			afterSpace = afterSpace || b.begun
		} else {
			b.begun = b.begun || !afterSpace
			afterSpace = false
		}
		b.end()
		text = text[size+1:]
	}
}

func (b *builder) word() Word {
	word := b.current
	if b.longer != nil {
		word.Text = string(b.longer)
	}
	word.From = slices.Clip(word.From)
	return word
}

// end closes the present word, if there is one.
func (b *builder) end() {
	if b.begun {
		b.words = append(b.words, b.word())
	}
	*b = builder{splits: b.splits, words: b.words}
}
