package learn

import (
	"regexp"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/rules"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/internal/uri"
)

// itemBlocks writes the blocks for resources and prompts, or what an old pack lacks of them.
func (l *Learner) itemBlocks(old *Old) string {
	if l.items[tool.KindResource] != nil { // without a block, they pass anyway
		for view := range l.views {
			l.useItem(tool.Item{Kind: tool.KindResource, Name: view}, sighting{})
		}
	}
	return l.itemBlock(tool.KindResource, old.items[tool.KindResource]) + l.itemBlock(tool.KindPrompt, old.items[tool.KindPrompt])
}

// itemBlock takes a nil old if the old pack has no such block.
func (l *Learner) itemBlock(kind tool.Kind, old *oldItems) string {
	if l.items[kind] == nil {
		return ""
	}
	var list strings.Builder
	for _, item := range l.itemsToDeclare(kind) {
		written := rules.URIPattern(item.pattern)
		if kind == tool.KindPrompt {
			written = rules.Literal(item.pattern.Prefix())
		}
		shown := (&tool.Item{Kind: kind, Name: written}).WithoutSecrets()
		switch {
		case old != nil && old.denies(item.pattern):
			l.warnf("%s is left out: the old pack denies it", quoted(shown))
		case old != nil && old.declares(item.pattern):
		default:
			for _, remark := range item.remarks(kind) {
				l.remark(&list, shown, remark)
			}
			list.WriteString(entryIndent + "- " + scalar(written) + "\n")
		}
	}
	head := "\n  # Refuses any other " + string(kind) + ", and hides it from listings.\n" +
		"  " + string(kind) + "-validation:\n    declared_" + string(kind) + "s:"
	switch {
	case list.Len() > 0:
		return head + "\n" + list.String()
	case old == nil:
		return head + " []\n"
	default:
		return ""
	}
}

// itemsToDeclare leaves out the URIs that a template's pattern covers.
func (l *Learner) itemsToDeclare(kind tool.Kind) []*learnedItem {
	var templates uri.Permit
	for _, item := range l.items[kind] {
		if !item.pattern.IsExact() && item.wasWanted {
			templates.Add(item.pattern)
		}
	}
	var items []*learnedItem
	for _, key := range sorted(l.items[kind]) {
		item := l.items[kind][key]
		name := item.pattern.Prefix()
		isCovered := item.pattern.IsExact() && uri.CheckClear(name) == nil && templates.Covers(name)
		if !isCovered {
			items = append(items, item)
		}
	}
	return items
}

var (
	// wholeScheme is what a pattern starts with if it takes every URI, every file or every site.
	wholeScheme = regexp.MustCompile(`(?i)^(|file:/*|https?:/*)$`)
	keyInQuery  = regexp.MustCompile(`(?i)[?&][^=&]*(key|token|secret|sig|password)[^=&]*=[^&]`)
)

func (i *learnedItem) remarks(kind tool.Kind) []string {
	var remarks []string
	if !i.wasWanted {
		remarks = append(remarks, "was recorded only where toolgate refused it; take it out unless that was wrong")
	}
	if i.isWidened {
		remarks = append(remarks, "has a * for a user, password, query or fragment, which may be a secret; narrow it if you can")
	}
	if !i.pattern.IsExact() && wholeScheme.MatchString(i.pattern.Prefix()) {
		remarks = append(remarks, "permits any file or address that the server can reach; narrow it")
	}
	if kind == tool.KindResource && slices.ContainsFunc(i.pattern, keyInQuery.MatchString) {
		remarks = append(remarks, "is declared with its query. If that holds a key, keep this pack as secret as the key")
	}
	return remarks
}

// oldItems are an old pack's lists of one kind.
type oldItems struct {
	kind             tool.Kind
	declared, denied []glob.Pattern
	permit           uri.Permit
	denials          []uri.Denial
}

// readOldItems returns nil if the pack has no block for the kind.
func readOldItems(root tree, kind tool.Kind, nameKey string) *oldItems {
	block, isWritten := at[object](root, "policy")[string(kind)+"-validation"]
	if !isWritten {
		return nil
	}
	old := &oldItems{kind: kind}
	for _, entry := range at[[]tree](block, "declared_"+string(kind)+"s") {
		pattern := glob.New(rules.Unescape(at[string](entry)))
		old.declared = append(old.declared, pattern)
		old.permit.Add(pattern)
	}
	for _, entry := range at[[]tree](block, "denied_"+string(kind)+"s") {
		pattern := glob.New(rules.Unescape(textOrMember(entry, nameKey)))
		old.denied = append(old.denied, pattern)
		old.denials = append(old.denials, uri.NewDenial(pattern))
	}
	return old
}

// declares takes a pattern's star for text, which only a star of the old pack matches.
func (o *oldItems) declares(pattern glob.Pattern) bool {
	name := strings.Join(pattern, "*")
	if o.kind == tool.KindResource {
		return o.permit.Covers(name)
	}
	return slices.ContainsFunc(o.declared, func(declared glob.Pattern) bool { return declared.Match(name) })
}

func (o *oldItems) denies(pattern glob.Pattern) bool {
	if o.kind == tool.KindResource {
		readings := uri.ReadPattern(pattern)
		return slices.ContainsFunc(o.denials, func(denial uri.Denial) bool { return denial.Matches(&readings) })
	}
	return slices.ContainsFunc(o.denied, func(denied glob.Pattern) bool { return denied.Match(pattern.Prefix()) })
}
