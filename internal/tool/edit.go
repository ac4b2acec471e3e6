package tool

// An Edit changes one value of a message. The engine makes edits of findings:
// it removes a listed tool that fails, and replaces a result that does.
type Edit struct {
	Path  string // a JSON pointer
	Value string // the JSON to put there; empty to remove the value
}
