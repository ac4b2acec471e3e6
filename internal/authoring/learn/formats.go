package learn

// formatKeywords only describe a value, says JSON Schema, and servers take
// them so: Python's calls a time with no offset a date-time, and both sends and
// accepts one. A pack enforces them, and would refuse the server's own traffic.
var formatKeywords = []string{"format", "contentEncoding", "contentMediaType", "contentSchema"}

// dropFormats takes formatKeywords out of a schema, and reports whether it had
// any. The schema then allows at least what it did.
func dropFormats(root tree) bool {
	if !hasKeyword(root, formatKeywords...) {
		return false
	}
	eachSchema(root, loosenConditions)
	eachSchema(root, func(level object) {
		for _, keyword := range formatKeywords {
			delete(level, keyword)
		}
	})
	return true
}

// loosenConditions rewrites the keywords under which a looser subschema would
// refuse more. Without their formats, a date matches both sides of "one of
// date and date-time".
func loosenConditions(level object) {
	mayHaveFormat := func(keyword string) bool {
		return hasKeyword(level[keyword], formatKeywords...) || hasKeyword(level[keyword], "$ref")
	}
	if mayHaveFormat("not") {
		delete(level, "not")
	}
	if mayHaveFormat("if") {
		delete(level, "if")
		delete(level, "then")
		delete(level, "else")
	}
	if mayHaveFormat("contains") {
		delete(level, "maxContains")
	}
	if !mayHaveFormat("oneOf") {
		return
	}
	if level["anyOf"] == nil {
		level["anyOf"] = level["oneOf"]
	} else {
		all, _ := level["allOf"].([]tree)
		level["allOf"] = append(all, object{"anyOf": level["oneOf"]})
	}
	delete(level, "oneOf")
}

// hasKeyword reports whether a schema, or one inside it, has any of the keywords.
func hasKeyword(schema tree, keywords ...string) bool {
	found := false
	eachSchema(schema, func(level object) {
		for _, keyword := range keywords {
			found = found || level[keyword] != nil
		}
	})
	return found
}
