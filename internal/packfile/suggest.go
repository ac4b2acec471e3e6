package packfile

import "strings"

// Unknown records that a word is none of the choices. what says what it should be.
func (f *File) Unknown(word At[string], what string, choices []string) {
	if closest := Closest(word.Value, choices); closest != "" {
		f.Errorf(word.Position, "unknown %s %+q; did you mean %q?", what, word.Value, closest)
		return
	}
	f.Errorf(word.Position, "unknown %s %+q; use one of: %s", what, word.Value, strings.Join(choices, ", "))
}

// Closest returns the choice that word is probably a misspelling of, or "".
func Closest(word string, choices []string) string {
	word = strings.ToLower(word)
	closest := ""
	least := min(len(word)/3+2, 5) // the distance to beat; a longer word may have more mistakes
	for _, choice := range choices {
		if len(word) > len(choice)+least {
			continue
		}
		if distance := editDistance(word, strings.ToLower(choice)); distance < least {
			closest = choice
			least = distance
		}
	}
	return closest
}

// editDistance is the Levenshtein distance, computed one row at a time.
func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal = row[j+1]
			row[j+1] = min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
