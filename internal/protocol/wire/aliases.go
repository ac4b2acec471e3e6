package wire

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// Aliases travel in the ticket, which Envoy sends again with each part of a
// response. These bound their size there.
const (
	maxBuiltinAliasBytes  = 8 << 10
	maxFunctionAliasBytes = 64 * tool.MaxTools // OpenAI allows a name 64 bytes
)

// maxAliasesOfName bounds the names under which one call is judged.
const maxAliasesOfName = 256

// findAliases notes in client the offered tools that a model may call by
// another name, and the names that a call leaves out.
func (g *Grammar) findAliases(tools []tool.Tool, client *Client) error {
	set := aliasSet{tools: tools}
	if err := set.addBuiltins(g.aliases); err != nil {
		return err
	}
	if err := set.addFunctions(); err != nil {
		return err
	}
	client.Aliases = set.aliases
	client.OtherNames = set.otherNames
	return nil
}

// isRepetition reports whether a name is a shorter one written several times, as "BashBash" is.
func isRepetition(name string) bool {
	for period := 1; period <= len(name)/2; period++ {
		mayRepeat := name[period] == name[0] && len(name)%period == 0
		if mayRepeat && strings.HasPrefix(name, name[period:]) {
			return true
		}
	}
	return false
}

// An aliasSet builds [Aliases], and counts the bytes that they take in a ticket.
type aliasSet struct {
	tools      []tool.Tool
	aliases    Aliases
	otherNames map[string][]string
	names      map[string]bool // of the tools; built when first needed
	prefix     string          // of the last bare name

	builtinBytes  int
	functionBytes int
}

func (s *aliasSet) addBuiltins(vendorsAliases []func(string) []string) error {
	for i := range s.tools {
		offered := &s.tools[i]
		if !strings.HasPrefix(offered.Name, tool.BuiltinPrefix) {
			continue
		}
		s.addBuiltin(offered.CalledAs, offered.Name)
		s.addOtherNames(offered)
		for _, aliasesOf := range vendorsAliases {
			for _, called := range aliasesOf(offered.Name) {
				s.addBuiltin(called, offered.Name)
			}
		}
		if s.builtinBytes > maxBuiltinAliasBytes {
			return tool.Errorf(decision.TooLarge, "the request gives the vendor's own tools too many names; offer each once")
		}
	}
	return nil
}

func (s *aliasSet) addFunctions() error {
	for i := range s.tools {
		offered := &s.tools[i]
		if strings.HasPrefix(offered.Name, tool.BuiltinPrefix) {
			continue
		}
		if offered.CalledAs != "" {
			s.addBareName(offered.CalledAs, offered.Name)
			if len(s.aliases[offered.CalledAs]) > maxAliasesOfName {
				return tool.Errorf(decision.TooLarge, "over %d namespaces have a tool of one name; offer fewer", maxAliasesOfName)
			}
		}
		// Some streams repeat a call's name in each chunk. Their reader has to
		// know whether the longer name is a tool too.
		if isRepetition(offered.Name) && s.add(offered.Name, offered.Name) {
			s.functionBytes += len(offered.Name)
		}
		if s.functionBytes > maxFunctionAliasBytes {
			return tool.Errorf(decision.TooLarge, "the offered functions have over %d bytes of names; shorten them, or offer fewer", maxFunctionAliasBytes)
		}
	}
	return nil
}

func (s *aliasSet) isOffered(name string) bool {
	if s.names == nil {
		s.names = make(map[string]bool, len(s.tools))
		for i := range s.tools {
			s.names[s.tools[i].Name] = true
		}
	}
	return s.names[name]
}

// add reports whether the alias is new.
func (s *aliasSet) add(called, offered string) bool {
	if slices.Contains(s.aliases[called], offered) {
		return false
	}
	if s.aliases == nil {
		s.aliases = Aliases{}
	}
	called = strings.Clone(called) // it outlives the body
	s.aliases[called] = append(s.aliases[called], offered)
	return true
}

// addBuiltin adds a name of a vendor's tool. If a function has that name too,
// nothing says which of them a call means, so it is judged as both.
func (s *aliasSet) addBuiltin(called, offered string) {
	if called == "" {
		return
	}
	if s.aliases[called] == nil && s.isOffered(called) {
		s.add(called, strings.Clone(called))
	}
	if s.add(called, offered) {
		s.builtinBytes += len(called) + len(offered)
	}
}

// addOtherNames keeps the other names of a vendor's tool whose calls reach the client.
func (s *aliasSet) addOtherNames(offered *tool.Tool) {
	if tool.VendorRuns(offered.Name) && offered.CalledAs == "" {
		return
	}
	for _, other := range offered.OtherNames {
		// Every call has these two already.
		isImplied := other == offered.CalledAs || other == offered.Name[len(tool.BuiltinPrefix):]
		if isImplied || slices.Contains(s.otherNames[offered.Name], other) {
			continue
		}
		if s.otherNames == nil {
			s.otherNames = map[string][]string{}
		}
		s.otherNames[offered.Name] = append(s.otherNames[offered.Name], strings.Clone(other))
		s.builtinBytes += len(offered.Name) + len(other)
	}
}

// addBareName adds the name of a tool in a namespace, for a call that leaves
// the namespace out. If a function outside it has that name, such a call means
// that function.
func (s *aliasSet) addBareName(bare, offered string) {
	if s.isOffered(bare) || !s.add(bare, offered) {
		return
	}
	s.functionBytes += len(bare)
	if prefix := strings.TrimSuffix(offered, bare); prefix != s.prefix {
		s.prefix = prefix
		s.functionBytes += len(prefix)
	}
}

// packedAliases are [Aliases] as a ticket holds them. An agent may offer
// hundreds of tools in a few namespaces, so each prefix is written once.
type packedAliases struct {
	// ByPrefix has the called names that are offered with a prefix before them.
	ByPrefix map[string][]string `json:"prefixed,omitempty"`
	Others   map[string][]string `json:"others,omitempty"`
}

// MarshalJSON implements [json.Marshaler].
func (a Aliases) MarshalJSON() ([]byte, error) {
	packed := packedAliases{ByPrefix: map[string][]string{}, Others: map[string][]string{}}
	for _, called := range slices.Sorted(maps.Keys(a)) {
		for _, offered := range a[called] {
			if prefix, isPrefixed := strings.CutSuffix(offered, called); isPrefixed {
				packed.ByPrefix[prefix] = append(packed.ByPrefix[prefix], called)
			} else {
				packed.Others[called] = append(packed.Others[called], offered)
			}
		}
	}
	return json.Marshal(packed)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (a *Aliases) UnmarshalJSON(text []byte) error {
	var packed packedAliases
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields() // to drop an alias would be to judge a call under the wrong name
	if err := decoder.Decode(&packed); err != nil {
		return err
	}
	aliases := Aliases{}
	for _, prefix := range slices.Sorted(maps.Keys(packed.ByPrefix)) {
		for _, called := range packed.ByPrefix[prefix] {
			aliases[called] = append(aliases[called], prefix+called)
		}
	}
	for called, offered := range packed.Others {
		aliases[called] = append(aliases[called], offered...)
	}
	*a = aliases
	return nil
}
