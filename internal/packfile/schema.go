package packfile

import (
	"encoding/json"
	"reflect"
	"strings"
	"time"
)

// A Schema is JSON Schema, as far as settings need it.
type Schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Minimum     *int               `json:"minimum,omitempty"`
	Items       *Schema            `json:"items,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitempty"`
	Others      *Schema            `json:"additionalProperties,omitempty"`
	none        bool               // nothing fits
}

// MarshalJSON writes the schema that nothing fits as false, for which editors have the clearest message.
func (s *Schema) MarshalJSON() ([]byte, error) {
	if s.none {
		return []byte("false"), nil
	}
	type plain Schema
	return json.Marshal((*plain)(s))
}

// Closed describes a mapping that has no keys but these.
func Closed(properties map[string]*Schema) *Schema {
	return &Schema{Type: []string{"object", "null"}, Properties: properties, Others: &Schema{none: true}}
}

// SchemaOf describes what [Decode] takes for T.
func SchemaOf[T any]() *Schema { return schemaOf(reflect.TypeFor[T](), field{}) }

func (*At[T]) schema(place field) *Schema { return schemaOf(reflect.TypeFor[T](), place) }

func (*Map[T]) schema(field) *Schema {
	return &Schema{Type: []string{"object", "null"}, Others: SchemaOf[T]()}
}

func (*Node) schema(field) *Schema { return &Schema{} }

// A selfDescriber is a [selfDecoder]'s other half: it gives the schema of what it takes.
type selfDescriber interface {
	schema(place field) *Schema
}

func schemaOf(settings reflect.Type, place field) *Schema {
	if custom, ok := reflect.New(settings).Interface().(selfDescriber); ok {
		return custom.schema(place)
	}
	kind := settings.Kind()
	switch {
	case kind == reflect.Pointer:
		return schemaOf(settings.Elem(), place)
	case kind == reflect.Struct:
		return structSchema(settings)
	case kind == reflect.Slice && place.lone:
		return &Schema{Type: []string{"array", "string"}, Items: schemaOf(settings.Elem(), field{})}
	case kind == reflect.Slice:
		return &Schema{Type: []string{"array", "null"}, Items: schemaOf(settings.Elem(), field{})}
	case kind == reflect.Bool:
		return &Schema{Type: []string{"boolean"}}
	case settings == reflect.TypeFor[time.Duration]():
		return &Schema{Type: []string{"string", "integer"}, Pattern: `^(0|([0-9.]+(ns|us|µs|ms|s|m|h))+)$`}
	case kind == reflect.Int:
		return &Schema{Type: []string{"integer"}, Minimum: new(0)}
	case place.enum != "":
		return &Schema{Enum: strings.Split(place.enum, ",")}
	}
	return &Schema{Type: []string{"string", "number", "boolean"}} // text goes by how it is written
}

func structSchema(settings reflect.Type) *Schema {
	s := Closed(map[string]*Schema{})
	for _, f := range fieldsOf(settings) {
		member := schemaOf(settings.FieldByIndex(f.index).Type, f)
		s.Properties[f.key] = member
		member.Description = f.about
		if f.required {
			s.Required = append(s.Required, f.key)
		}
		if f.short {
			s.Type = append(s.Type, member.Type...)
		}
	}
	return s
}
