package rules

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/sensitive"
	"toolgate.example/toolgate/internal/tool"
)

type redactionToolsSettings = packfile.Map[carrierSettings]

type carrierSettings struct {
	MayCarry texts `key:"may_carry" is:"required,lone" about:"Words of detect, names of patterns, or kinds as placeholders show them."`
	Fields   texts `key:"fields" is:"lone" about:"Paths to the arguments that may carry them. By default, all."`
}

// A carrier is one entry of redaction.tools.
type carrier struct {
	tools    permit
	isForAll bool // a lone "*" covers a vendor's own tools too
	kinds    []string
	fields   []field // empty for all arguments
}

func (r *redaction) loadCarriers(l *Loader, settings *redactionSettings) {
	classes := searchedClasses(settings)
	known := slices.Concat(classes, r.calls.kinds)
	for _, written := range settings.Tools {
		l.calledPattern(written.Key)
		entry := carrier{kinds: packfile.Values(written.Value.MayCarry), fields: l.plainFields(written.Value.Fields)}
		entry.isForAll = written.Key.Value == "*"
		entry.tools.add(Unescape(written.Key.Value))
		if canonical := tool.Canonical(written.Key.Value); canonical != written.Key.Value {
			l.File.Errorf(written.Key.Position, anyVersion, canonical)
		}
		if len(entry.kinds) == 0 && len(l.File.Problems) == 0 {
			l.File.Errorf(written.Key.Position, "say what the tool may carry, such as {may_carry: secrets}")
		}
		for _, kind := range written.Value.MayCarry {
			checkKind(l, kind, known)
		}
		r.calls.carriers = append(r.calls.carriers, entry)

		lacksSome := slices.ContainsFunc(classes, func(class string) bool { return !slices.Contains(entry.kinds, class) })
		if entry.isForAll && len(entry.fields) == 0 && !lacksSome {
			r.calls.carriesAll = true
		}
	}
}

// searchedClasses are the words of detect, and the names of the patterns.
func searchedClasses(settings *redactionSettings) []string {
	classes := packfile.Values(settings.Detect.Value)
	if !settings.Detect.IsSet() {
		classes = []string{sensitive.Secrets}
	}
	for _, pattern := range settings.Patterns {
		classes = append(classes, pattern.Key.Value)
	}
	return classes
}

func checkKind(l *Loader, kind packfile.At[string], known []string) {
	switch {
	case slices.Contains(known, kind.Value):
	case slices.Contains(sensitive.Classes(), kind.Value):
		l.File.Errorf(kind.Position, "%s is not looked for, so any tool may carry it; add it to detect, or remove it here", kind.Value)
	default:
		l.File.Unknown(kind, "kind", known)
	}
}

// permitted has the kinds that a call may carry, by the pointer at or below which it may.
type permitted map[string][]string

// permittedIn permits nothing at a field that it cannot follow.
func (r *redaction) permittedIn(call *tool.Call) permitted {
	all := permitted{}
	for i := range r.calls.carriers {
		entry := &r.calls.carriers[i]
		if !entry.isForAll && !entry.tools.covers(call.Name) {
			continue
		}
		if len(entry.fields) == 0 {
			all[""] = append(all[""], entry.kinds...)
		}
		for _, f := range entry.fields {
			values, _ := fieldValues([]field{f}, call.Arguments)
			for _, value := range values {
				all[value.pointer] = append(all[value.pointer], entry.kinds...)
			}
		}
	}
	return all
}

func (p permitted) covers(pointer string, match *sensitive.Match) bool {
	for {
		if slices.Contains(p[pointer], match.Class) || slices.Contains(p[pointer], match.Kind) {
			return true
		}
		if pointer == "" {
			return false
		}
		pointer = pointer[:strings.LastIndexByte(pointer, '/')]
	}
}
