package main

import "testing"

func TestACellStaysText(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1":           "'=1+1",
		"+1":             "'+1",
		"-1":             "'-1",
		"@SUM(A1)":       "'@SUM(A1)",
		"＝1":             "'＝1",
		"  =1":           "  '=1",
		"\tx":            `\u0009x`,
		"\rx":            `\u000dx`,
		"a;=1":           "a;'=1",
		"a\n=1":          "a\n'=1",
		"\x1b[2J":        `\u001b[2J`,
		"a-b=c@d, café":  "a-b=c@d, café",
		`{"n":-1,"a":2}`: `{"n":-1,"a":2}`,
	} {
		if got := spreadsheetText(text); got != want {
			t.Errorf("%q becomes %q, want %q", text, got, want)
		}
	}
}

func TestARecordHasACellForEachColumn(t *testing.T) {
	if got := new(historyItem).csvRecord(); len(got) != len(csvHeader) {
		t.Errorf("%d cells for %d columns", len(got), len(csvHeader))
	}
}
