package policy

import (
	"encoding/json"
	"maps"
	"slices"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/policy/internal/rules"
)

// Schema returns the JSON Schema of a pack, for editors. [Load] checks more.
func Schema() []byte {
	pack, blocks := packfile.SchemaOf[packSettings](), rules.Schemas()
	pack.Dialect, pack.Description, pack.Type = "http://json-schema.org/draft-07/schema#", "A toolgate pack.", []string{"object"}

	policy, names := packfile.Closed(blocks), &packfile.Schema{Enum: slices.Sorted(maps.Keys(blocks))}
	pack.Properties["policy"], policy.Description = policy, pack.Properties["policy"].Description
	pack.Properties["policies"].Properties["chain"].Items = names
	waived := pack.Properties["exceptions"].Items.Properties["policy"]
	waived.Type, waived.Enum = nil, names.Enum

	document, _ := json.MarshalIndent(pack, "", "  ") // it holds only texts and numbers
	return append(document, '\n')
}
