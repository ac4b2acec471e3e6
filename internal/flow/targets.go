package flow

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/mail"
	"regexp"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// Targets lists what a value sends a call to: its texts, numbers and booleans
// at any depth, with each address of a list of addresses by itself.
func Targets(value strictjson.Tree) []string {
	var all []string
	Walk(value, "", func(_, text string) {
		all = append(all, split(text)...)
	})
	return all
}

// Walk visits each text, number and boolean in a value, and each key that is
// an address or a link. It passes over null and empty texts, which lead nowhere.
// A key is no part of the pointers, since it could be a secret.
func Walk(value strictjson.Tree, pointer string, visit func(pointer, text string)) {
	walk(value, pointer, true, visit)
}

func walk(value strictjson.Tree, pointer string, isExact bool, visit func(pointer, text string)) {
	switch value := value.(type) {
	case nil:
	case string:
		if strings.TrimSpace(value) != "" {
			visit(pointer, value)
		}
	case json.Number:
		visit(pointer, string(value))
	case []strictjson.Tree:
		for i, entry := range value {
			below := pointer
			if isExact {
				below = fmt.Sprintf("%s/%d", pointer, i)
			}
			walk(entry, below, isExact, visit)
		}
	case map[string]strictjson.Tree:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if strings.Contains(key[min(1, len(key)):], "@") || len(Links(key)) > 0 {
				visit(pointer, key)
			}
			walk(value[key], pointer, false, visit)
		}
	default:
		text, _ := json.Marshal(value) //nolint:errchkjson // a number or a boolean
		visit(pointer, string(text))
	}
}

var (
	// Groups, comments, quoted local parts and encoded words are read differently by different libraries.
	unplainList = regexp.MustCompile(`[:()\\\r\n]|=\?|"@`)
	// A name that could itself be a destination is more than a label.
	unplainName = regexp.MustCompile(`[@/]|\.\pL{2}|\d\.\d|\d{5}`)
)

// split returns the addresses of "Ann <ann@example.org>, bob@example.org". Any other text is one target.
func split(text string) []string {
	addresses, names := splitNames(text)
	return append(addresses, names...)
}

// splitNames is [split], with the display names that could be destinations set apart.
func splitNames(text string) (addresses, names []string) {
	whole := []string{text}
	isList := strings.Contains(text, "@") && strings.ContainsAny(text, ",;< ")
	if !isList || unplainList.MatchString(text) {
		return whole, nil
	}
	spaced := strings.Fields(text)
	if !slices.ContainsFunc(spaced, func(word string) bool { return !IsAddress(word) }) {
		return spaced, nil
	}
	parsed, err := mail.ParseAddressList(strings.ReplaceAll(text, ";", ","))
	if err != nil || len(parsed) == 0 {
		return whole, nil
	}
	for _, one := range parsed {
		addresses = append(addresses, one.Address)
		if unplainName.MatchString(one.Name) {
			names = append(names, one.Name)
		}
	}
	return addresses, names
}
