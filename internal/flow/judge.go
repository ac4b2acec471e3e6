package flow

// maxNesting is how many links inside one another are followed. A deeper one has no source.
const maxNesting = 4

// A Judge says which targets have no trusted source.
type Judge struct {
	Sources *Sources
	Known   *Known
	// UserOnly counts only what the system, the developer or the user said.
	UserOnly bool
}

// Unsourced returns the targets in one value that have no trusted source.
func (j *Judge) Unsourced(value string) []string {
	targets := split(value)
	isList := len(targets) > 1 || targets[0] != value
	if isList && j.Sources.Said(value) {
		return nil
	}
	var unsourced []string
	for _, target := range targets {
		if !j.hasSource(target, maxNesting) {
			unsourced = append(unsourced, target)
		}
	}
	return unsourced
}

func (j *Judge) hasSource(target string, nesting int) bool {
	if !j.UserOnly && j.isKnown(target, nesting) {
		return true
	}
	if j.Sources.Said(target) {
		return true
	}
	if j.UserOnly {
		return false
	}
	found, isEcho := j.Sources.Returned(target)
	return found && !isEcho
}

// isKnown does not let a wildcard vouch for a link that is inside a known one.
func (j *Judge) isKnown(target string, nesting int) bool {
	if !j.Known.Has(target) {
		return false
	}
	if j.Known.exact[normal(target)] {
		return true
	}
	for _, inner := range innerLinks(target) {
		if nesting == 0 || !j.hasSource(inner, nesting-1) {
			return false
		}
	}
	return true
}
