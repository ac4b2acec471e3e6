package wire

import "slices"

const maxChoices = 128 // OpenAI's limit on n

// A Choice is what a client has of one of the answers that a stream gives side by side.
type Choice struct {
	HasRole    bool
	HasText    bool
	HasCalled  bool
	IsInCall   bool
	IsFinished bool
}

// Choices is the part of a [Turn] that follows them, by their index.
type Choices []Choice

// At returns the choice with an index, or nil if that is past the limit.
func (c *Choices) At(index int) *Choice {
	if index >= maxChoices {
		return nil
	}
	for len(*c) <= index {
		*c = append(*c, Choice{})
	}
	return &(*c)[index]
}

// Unfinished lists the choices to end: none, if one has half a call. If all are
// finished, the first goes on, since some servers finish it after each call.
func (c *Choices) Unfinished() []int {
	if slices.ContainsFunc(*c, func(choice Choice) bool { return choice.IsInCall }) {
		return nil
	}
	var indexes []int
	for i, choice := range *c {
		if !choice.IsFinished {
			indexes = append(indexes, i)
		}
	}
	if indexes == nil {
		return []int{0}
	}
	return indexes
}
