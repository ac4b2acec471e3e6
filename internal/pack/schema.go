package pack

import (
	"encoding/json"
	"maps"
	"slices"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/rules"
)

// Schema returns the JSON Schema of a pack, for editors. [Load] checks more.
func Schema() []byte {
	pack := packfile.SchemaOf[packSettings]()
	blocks := rules.Schemas()
	pack.Dialect = "http://json-schema.org/draft-07/schema#"
	pack.Description = "A toolgate pack."
	pack.Type = []string{"object"}

	policy := packfile.Closed(blocks)
	names := &packfile.Schema{Enum: slices.Sorted(maps.Keys(blocks))}
	policy.Description = pack.Properties["policy"].Description
	pack.Properties["policy"] = policy
	pack.Properties["policies"].Properties["chain"].Items = names
	waived := pack.Properties["exceptions"].Items.Properties["policy"]
	waived.Type = nil
	waived.Enum = names.Enum

	document, _ := json.MarshalIndent(pack, "", "  ") // it holds only texts and numbers
	return append(document, '\n')
}
