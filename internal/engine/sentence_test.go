package engine

import "testing"

func TestASentenceEndsOnce(t *testing.T) {
	for text, want := range map[string]string{"It deploys": "It deploys.", "It deploys.\n": "It deploys.", "Sure?": "Sure?"} {
		if got := endSentence(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
