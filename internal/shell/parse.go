package shell

import (
	"errors"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	tooDeep = "the command is nested too deeply"
	// maxFrames is far more than MaxDepth levels of any syntax need.
	maxFrames = 5000
	// depthInterval is how many bytes are parsed between two looks at the stack, which are slow.
	depthInterval = 16 << 10
)

var errTooDeep = errors.New(tooDeep)

// shallowReader fails once its caller's stack is deep. The parser recurses
// without a limit, but asks for more text after each KiB.
type shallowReader struct {
	rest      string
	unchecked int
}

func (s *shallowReader) Read(buffer []byte) (int, error) {
	if s.rest == "" {
		return 0, io.EOF
	}
	if s.unchecked >= depthInterval {
		var frame [1]uintptr
		if runtime.Callers(maxFrames, frame[:]) > 0 {
			return 0, errTooDeep
		}
		s.unchecked = 0
	}
	size := copy(buffer, s.rest)
	s.rest = s.rest[size:]
	s.unchecked += size
	return size, nil
}

func hideReturns(text string) string {
	return strings.ReplaceAll(text, "\r", carriageReturn)
}

func restoreReturns(text string) string {
	return strings.ReplaceAll(text, carriageReturn, "\r")
}

// script reads text in the shell whose state is s.
func (r *reader) script(text string, s *state) outcome {
	text = hideReturns(text)
	r.mayDropGlobs = r.mayDropGlobs || strings.Contains(text, "nullglob")
	for r.spend(stepCost + 4*len(text)) {
		file, err := r.parser.Parse(&shallowReader{rest: text}, "")
		if err != nil {
			r.failParse(err)
			break
		}
		mended := endComments(text, file)
		if mended == text {
			return r.statements(file.Stmts, s.alone())
		}
		text = mended
	}
	return either(s)
}

// endComments blanks the backslash at the end of a comment. The parser takes
// it for a continuation, and so the next line's command for more arguments.
func endComments(text string, file *syntax.File) string {
	if !strings.Contains(text, "#") || !strings.Contains(text, "\\\n") {
		return text
	}
	mended := []byte(text)
	for node := range syntax.Preorder(file) {
		if comment, ok := node.(*syntax.Comment); ok {
			start := min(int(comment.Hash.Offset()), len(text))
			line, _, _ := strings.Cut(text[start:], "\n")
			if strings.HasSuffix(comment.Text, "\\\n") && strings.HasSuffix(line, `\`) {
				mended[start+len(line)-1] = ' '
			}
		}
	}
	return string(mended)
}

// document reads the substitutions in a text that the shell expands later,
// such as a prompt.
func (r *reader) document(text string, s *state) {
	if !hasSubstitution(text) || !r.spend(stepCost+4*len(text)) {
		return
	}
	word, err := r.parser.Document(&shallowReader{rest: hideReturns(text)})
	if err != nil {
		r.failParse(err)
		return
	}
	r.expander(s).join(word, inDocument)
}

func (r *reader) failParse(err error) {
	if errors.Is(err, errTooDeep) {
		r.exhaust(tooDeep)
		return
	}
	// The parser's own message may quote the text, which may hold a secret.
	cause := "the command does not parse as Bash"
	if parseErr, ok := errors.AsType[syntax.ParseError](err); ok {
		cause += " at line:column " + parseErr.Pos.String()
	}
	r.fail(cause, "close every quote, bracket and here-document, and quote ( ) < > and ; where they are text")
}

func hasSubstitution(text string) bool {
	return strings.Contains(text, "$(") || strings.Contains(text, "`")
}

// quote writes words as a text that reads back as the same words.
func quote(words []Word) string {
	var text strings.Builder
	for _, word := range words {
		quoted := "'" + strings.ReplaceAll(word.Text, "'", `'\''`) + "'"
		if word.Glob {
			quoted = unquoteGlobs.Replace(quoted)
		}
		if word.Splits {
			quoted = strings.ReplaceAll(quoted, Unknown, "'"+Unknown+"'")
		}
		text.WriteString(" " + quoted)
	}
	return text.String()
}

var unquoteGlobs = strings.NewReplacer("*", "'*'", "?", "'?'", "[", "'['", "]", "']'")

// joinWords makes one word of several, as eval and ssh do.
func joinWords(words []Word, separator string) Word {
	if len(words) == 1 {
		return words[0]
	}
	var joined Word
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
		joined.Glob = joined.Glob || word.Glob
		joined.From = append(joined.From, word.From...)
	}
	joined.Text = strings.Join(texts, separator)
	return joined
}
