package learn

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"toolgate.example/toolgate/internal/glob"
	"toolgate.example/toolgate/internal/protocol/mcp"
	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/internal/uri"
)

// An itemSet holds the patterns of one kind of item, by their parts.
type itemSet map[string]*learnedItem

// A learnedItem is one pattern of resources or prompts.
type learnedItem struct {
	pattern   glob.Pattern
	wasWanted bool // as for a tool
	isWidened bool // a star stands for a secret, or for what a recording left out
}

// cutMark is what a recording has in place of a URI's user, query or fragment.
const cutMark = "…"

// expectItems has the pack list a kind, even if none of it is seen.
func (l *Learner) expectItems(kind tool.Kind) {
	if l.items[kind] == nil {
		l.items[kind] = itemSet{}
	}
}

func (l *Learner) keepItem(kind tool.Kind, pattern glob.Pattern) *learnedItem {
	key := fmt.Sprintf("%q", pattern)
	if l.items[kind][key] == nil {
		l.items[kind][key] = &learnedItem{pattern: pattern}
	}
	item := l.items[kind][key]
	item.wasWanted = item.wasWanted || !l.wasRefused
	return item
}

// A sighting is how an item was seen.
type sighting struct {
	isListed bool // the server itself named it
	isCut    bool // a recording left out a part
}

func (l *Learner) useItem(item tool.Item, seen sighting) {
	l.seen++
	l.expectItems(item.Kind)
	switch {
	case item.Name == "":
		l.notes["a "+string(item.Kind)+" with no name that can be read is left out: no pack allows one"] = true
	case holdsSecret(password.ReplaceAllString(item.WithoutSecrets(), "$1")):
		l.notes["a "+string(item.Kind)+" whose name holds a secret is left out"] = true
	case item.Kind == tool.KindResource:
		l.useResource(item, seen)
	case tool.LooksMistyped(item.Name):
		l.notes["the prompt "+item.Quoted()+" is left out: a pack takes no name with curly quotes, outer spaces or an invisible character"] = true
	default:
		l.keepItem(item.Kind, glob.Pattern{item.Name})
	}
}

// password finds that of a URI, behind the user's name.
var password = regexp.MustCompile(`^([^/?#]*//[^/?#:]*:)[^/?#]+@`)

func (l *Learner) useResource(item tool.Item, seen sighting) {
	isTemplate := item.IsTemplate && uri.HasExpression(item.Name)
	isWidened := seen.isCut || password.MatchString(item.Name)
	isListedAsItIs := seen.isListed && !isTemplate && !isWidened && !tool.LooksMistyped(item.Name)
	if err := uri.CheckClear(item.Name); err != nil && !isListedAsItIs {
		l.notes[fmt.Sprintf("the resource %s is left out: %v", item.Quoted(), err)] = true
		return
	}
	if isTemplate && len(item.Name) > uri.MaxTemplate {
		l.notes[fmt.Sprintf("the template %s is left out: it has over %d bytes", item.Quoted(), uri.MaxTemplate)] = true
		return
	}
	name := password.ReplaceAllString(item.Name, "${1}"+cutMark+"@")
	patterns := []glob.Pattern{{name}}
	if isTemplate {
		patterns = uri.Patterns(name)
	}
	for _, pattern := range patterns {
		var parts glob.Pattern
		for _, part := range pattern {
			if isWidened {
				parts = append(parts, strings.Split(typeable(part), cutMark)...)
			} else {
				parts = append(parts, typeable(part))
			}
		}
		kept := l.keepItem(item.Kind, parts)
		kept.isWidened = kept.isWidened || isWidened
	}
}

// typeable percent-encodes the characters that a pack would take for a slip of typing.
func typeable(text string) string {
	var out strings.Builder
	for i, c := range text {
		isInnerSpace := c == ' ' && i > 0 && i < len(text)-1
		if tool.LooksMistyped(string(c)) && !isInnerSpace {
			out.WriteString(url.PathEscape(string(c)))
		} else {
			out.WriteRune(c)
		}
	}
	return out.String()
}

// itemListings learns the resources, templates and prompts in a result, and reports whether it lists any of those kinds.
func (l *Learner) itemListings(page *mcp.Message) (bool, error) {
	isListing := false
	for _, list := range mcp.ItemLists {
		if !page.Has(list) {
			continue
		}
		items, err := page.Items(list)
		if err != nil {
			return false, err
		}
		if !isListOfObjects(member(page.Result, list.Key)) {
			return false, fmt.Errorf("the %s of this result are not a list of definitions", list.Key)
		}
		isListing = true
		l.expectItems(list.Kind)
		for _, item := range items {
			l.useItem(item, sighting{isListed: true})
		}
	}
	return isListing, nil
}

// noteViews remembers the resources that a tool shows its results in. A server need not list them.
func (l *Learner) noteViews(definition strictjson.Value) {
	meta := member(definition, "_meta")
	views := []strictjson.Value{member(member(meta, "ui"), "resourceUri"), member(meta, "ui/resourceUri"), member(meta, "openai/outputTemplate")}
	for _, view := range views {
		if view.Text() != "" {
			l.views[view.Text()] = true
		}
	}
}
