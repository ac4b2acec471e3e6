package flow

import (
	"slices"
	"strings"
	"sync"
)

// maxMentions bounds the bytes of addresses and links that are kept of untrusted texts.
// Past it, a value is judged the same, and its origin is not named.
const maxMentions = 256 << 10

// Sources is what is kept of a conversation to tell where values came from.
// Add its parts in their order, finish, and then ask. It copies what it keeps, and
// asking is safe for concurrent use.
type Sources struct {
	lock sync.Mutex

	user, system passages
	results      passages       // of trusted tools, labelled with the number of calls before them
	values       map[string]int // those that vouch only by being equal, with the number of calls before them
	hasDigits    bool           // values has the numbers in results
	arguments    echoes

	origins      []string
	mentions     passages // the addresses and links in untrusted texts, labelled with an index of origins
	mentionBytes int      // the size of all mentions
}

// AddSystem adds a system or developer message.
func (s *Sources) AddSystem(text string) { s.system.add(text, 0) }

// AddUser adds the user's own words.
func (s *Sources) AddUser(text string) { s.user.add(text, 0) }

// AddCall adds the arguments of a call, which no later result can vouch for.
func (s *Sources) AddCall(arguments string) { s.arguments.add(arguments, len(s.arguments.list)) }

// AddResult adds a trusted tool's result.
func (s *Sources) AddResult(text string) { s.results.add(text, len(s.arguments.list)) }

// AddField adds one trusted value of a result. Of a list of addresses it
// leaves out the display names, which the senders chose.
func (s *Sources) AddField(value string) {
	addresses, _ := splitNames(value)
	for _, address := range addresses {
		s.addValue(normal(address), len(s.arguments.list))
	}
}

func (s *Sources) addValue(value string, calls int) {
	if s.values == nil {
		s.values = map[string]int{}
	}
	if earlier, isListed := s.values[value]; !isListed || calls < earlier {
		s.values[value] = calls
	}
}

// AddUntrusted notes something that vouches for nothing. Of its text, only words with a dot inside are kept.
func (s *Sources) AddUntrusted(origin, text string) {
	isNew := len(s.origins) == 0 || s.origins[len(s.origins)-1] != origin
	if isNew {
		s.origins = append(s.origins, origin)
	}
	kept := appendDottedWords(nil, text, maxMentions-s.mentionBytes)
	if len(kept) > 0 {
		s.mentionBytes += len(kept)
		s.mentions.add(string(kept), len(s.origins)-1)
	}
}

// appendDottedWords appends at most limit bytes.
func appendDottedWords(out []byte, text string, limit int) []byte {
	for from := 0; ; {
		skipped := strings.IndexByte(text[from:], '.')
		if skipped < 0 {
			return out
		}
		from += skipped + 1
		if from == len(text) || !isWordPart(firstRune(text[from:])) {
			continue
		}
		start := from
		for start > 0 && !endsWord(text[start-1]) {
			start--
		}
		for from < len(text) && !endsWord(text[from]) {
			from++
		}
		if len(out)+from-start >= limit {
			return out
		}
		out = append(append(out, text[start:from]...), ' ')
	}
}

func endsWord(b byte) bool { return b <= ' ' || b == '"' }

// Finish drops the arguments that came after the last trusted value, which nothing can have echoed.
func (s *Sources) Finish() {
	needed := 0
	for _, result := range s.results.list {
		needed = max(needed, result.label)
	}
	for _, calls := range s.values {
		needed = max(needed, calls)
	}
	s.arguments.list = slices.Delete(s.arguments.list, needed, len(s.arguments.list))
}

// Size is about how many bytes are kept.
func (s *Sources) Size() int {
	const entrySize = 48
	size := s.user.size() + s.system.size() + s.results.size() + s.arguments.size() + s.mentions.size()
	for value := range s.values {
		size += len(value) + entrySize
	}
	return size + len(s.origins)*entrySize
}

// UserSaid reports whether one of the user's own messages passes a test.
func (s *Sources) UserSaid(matches func(text string) bool) bool {
	return slices.ContainsFunc(s.user.list, func(one passage) bool { return matches(one.text) })
}

// Origins names the untrusted parts, oldest first. The caller must not change the list.
func (s *Sources) Origins() []string { return s.origins }

// Origin names the untrusted part that first showed an address or a link, or is empty.
func (s *Sources) Origin(value string) string {
	s.lock.Lock()
	defer s.lock.Unlock()
	origin, found := s.mentions.find(newNeedle(value))
	if !found {
		return ""
	}
	return s.origins[origin]
}

// Said reports whether a value stands whole in a system, developer or user message.
func (s *Sources) Said(value string) bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	n := newNeedle(value)
	if _, found := s.user.find(n); found {
		return true
	}
	_, found := s.system.find(n)
	return found
}

// Returned reports whether a trusted result or field has a value, and
// whether the model had put that value in a call before then.
func (s *Sources) Returned(value string) (found, isEcho bool) {
	s.lock.Lock()
	defer s.lock.Unlock()
	n := newNeedle(value)
	calls, found := s.firstReturned(n)
	return found, found && s.arguments.holds(n, calls)
}

// firstReturned gives the number of calls before the first result that has a value.
func (s *Sources) firstReturned(n needle) (calls int, found bool) {
	isNumber := isDigits(n.normal)
	if isNumber && !s.hasDigits {
		s.collectNumbers()
	}
	calls, found = s.values[n.normal]
	if isNumber {
		return calls, found
	}
	inText, stands := s.results.find(n)
	if stands && (!found || inText < calls) {
		return inText, true
	}
	return calls, found
}

func (s *Sources) collectNumbers() {
	s.hasDigits = true
	for _, result := range s.results.list {
		unfold(result.text, maxEmbedding, func(text string, isValue bool) {
			text = strings.TrimSpace(text)
			if isValue && isDigits(text) {
				s.addValue(text, result.label)
			}
		})
	}
}
