package schema_test

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/schema"
	"toolgate.example/toolgate/internal/testutil/corpus"
)

// These need the suite's remote files.
var (
	remoteFiles  = []string{"refRemote.json", "vocabulary.json", "optional/cross-draft.json", "optional/format-assertion.json"}
	remoteGroups = []string{
		"strict-tree schema, guards against misspelled properties",
		"tests for implementation dynamic anchor and reference link",
		"$ref and $dynamicAnchor are independent of order - $defs first",
		"$ref and $dynamicAnchor are independent of order - $ref first",
		"$ref to $dynamicRef finds detached $dynamicAnchor",
	}
)

// stricterGroups expect a keyword to be ignored. Here it is enforced, or is a fault of the schema.
var stricterGroups = []string{
	"ref overrides any sibling keywords",
	"additionalItems as false without items",
	"additionalItems with null instance elements",
	"ignore then without if",
	"ignore else without if",
	"non-interference across combined schemas",
	"minContains without contains is ignored",
	"maxContains without contains is ignored",
	"validation of binary-encoded media type documents with schema",
}

var exactFormats = []string{"email.json", "uri.json", "uuid.json", "date.json", "time.json", "date-time.json"}

type score struct{ passed, total int }

func TestSuite(t *testing.T) {
	for draft, want := range map[string]struct{ required, optional score }{
		"draft7":       {score{894, 904}, score{699, 792}},
		"draft2020-12": {score{1213, 1231}, score{828, 921}},
	} {
		t.Run(draft, func(t *testing.T) {
			var required, optional score
			for _, group := range corpus.Suite(t, draft) {
				if slices.Contains(remoteFiles, group.File) || slices.Contains(remoteGroups, group.Description) {
					continue
				}
				if draft != "draft7" {
					group.Schema = as2020(group.Schema)
				}
				switch {
				case !strings.HasPrefix(group.File, "optional/"):
					required.run(t, group, t.Errorf)
				case slices.Contains(exactFormats, path.Base(group.File)):
					optional.run(t, group, t.Errorf)
				default:
					optional.run(t, group, t.Logf)
				}
			}
			if required != want.required || optional != want.optional {
				t.Errorf("required %v, optional %v; docs/performance.md says %v", required, optional, want)
			}
		})
	}
}

func (s *score) run(t *testing.T, group corpus.SuiteGroup, report func(string, ...any)) {
	t.Helper()
	compiled, faults := schema.Compile(group.Schema, noFiles)
	for _, test := range group.Tests {
		if strings.Contains(test.Description, "only an annotation by default") && group.File == "format.json" {
			continue // format is asserted on purpose
		}
		s.total++
		isAllowed := faults == nil && compiled.Validate(t.Context(), decode(t, string(test.Data))) == nil
		isStricter := !isAllowed && slices.Contains(stricterGroups, group.Description)
		if faults == nil && isAllowed == test.Valid {
			s.passed++
		} else if !isStricter {
			report("%s: %s: %s: want valid=%v %v", group.File, group.Description, test.Description, test.Valid, faults)
		}
	}
}

func as2020(document json.RawMessage) json.RawMessage {
	var keywords map[string]json.RawMessage
	if json.Unmarshal(document, &keywords) != nil || keywords["$schema"] != nil {
		return document
	}
	keywords["$schema"] = json.RawMessage(`"https://json-schema.org/draft/2020-12/schema"`)
	document, _ = json.Marshal(keywords)
	return document
}

func TestRealToolSchemasLoad(t *testing.T) {
	for _, definition := range corpus.Definitions(t) {
		tool := definition.Tool
		for _, document := range []json.RawMessage{tool.InputSchema, as2020(tool.InputSchema)} {
			if _, faults := schema.Compile(document, noFiles); (faults != nil) != (tool.Name == "read_pdf") {
				t.Errorf("%s of %s: faults %v", tool.Name, definition.Source, faults)
			}
		}
	}
}
