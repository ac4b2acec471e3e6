package rules

import (
	"strconv"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// maxConfinementReports bounds the findings of one confinement for one call.
const maxConfinementReports = 20

// A confinement keeps some arguments of a call inside limits: recipients, paths or URLs.
type confinement struct {
	source
	key     string // of the pack
	code    decision.Code
	written []packfile.At[string] // the fields
	fields  []field
	// problem completes a sentence about a value, or is empty if the value passes.
	problem func(value tree) string
}

func (l *Loader) confinement(key string, code decision.Code, by source, entry Entry, fields []packfile.At[string]) *confinement {
	if len(fields) == 0 {
		l.File.Errorf(entry.Position, "%s needs fields, which name the arguments to judge", key)
	}
	return &confinement{source: by.child(entry), key: key, code: code, written: fields, fields: l.fields(fields)}
}

func (c *confinement) judge(call *tool.Call) []decision.Finding {
	values, findings := c.lookUp(c.fields, call)
	for _, at := range values {
		findings = c.judgeValue(findings, call.Name, at)
	}
	return findings
}

// judgeValue adds the findings for a value, or for a list of them.
func (c *confinement) judgeValue(findings []decision.Finding, toolName string, at fieldValue) []decision.Finding {
	if at.value == nil || len(findings) == maxConfinementReports {
		return findings
	}
	if list, isList := at.value.([]tree); isList {
		for i, entry := range list {
			findings = c.judgeValue(findings, toolName, at.child("/"+strconv.Itoa(i), entry))
		}
		return findings
	}
	problem := c.problem(at.value)
	if problem == "" {
		return findings
	}
	return append(findings, c.finding(c.code, toolName, at.pointer, "%s %s", argumentAt(at.pointer), problem))
}
