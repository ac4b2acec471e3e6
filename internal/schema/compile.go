// Package schema compiles JSON Schemas and words their verdicts for a model.
package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"toolgate.example/toolgate/internal/strictjson"
)

// References resolve inside this made-up folder, which stands for the pack's.
const (
	folder = "file:///pack/"
	inline = folder + "(inline)"
)

// A Schema is ready to validate, from any number of goroutines.
type Schema struct {
	root      *node
	spellings spellings
	mirrors   []Mirror
}

// A Violation is one fault of a value, or of a schema.
type Violation struct {
	Pointer string
	Message string
}

// Compile takes a schema as JSON, and as Draft 7 unless it names another.
// beside returns the JSON of a file that a $ref names.
func Compile(document []byte, beside func(name string) ([]byte, error)) (*Schema, []Violation) {
	compiler := jsonschema.NewCompiler()
	compiler.Draft = jsonschema.Draft7
	compiler.AssertFormat = true
	compiler.Formats = formats
	own := keywordCompiler{spellings: spellings{}, anchors: dynamicAnchors{}}
	compiler.RegisterExtension(ownPrefix, nil, &own)
	var loaded []string
	compiler.LoadURL = func(address string) (_ io.ReadCloser, err error) {
		data := document
		if address != inline {
			loaded = append(loaded, strings.TrimPrefix(address, folder))
			data, err = referenced(address, beside)
			if err != nil {
				return nil, err
			}
		}
		data, err = prepare(data)
		return io.NopCloser(bytes.NewReader(data)), err
	}
	root, err := compiler.Compile(inline)
	if err != nil {
		return nil, explain(err, loaded)
	}
	own.anchors.dropUnreachable(root)
	compiled := &Schema{root: root, spellings: own.spellings}
	var faults []Violation
	compiled.mirrors, faults = mirrorsOf(root)
	if faults != nil {
		return nil, faults
	}
	return compiled, nil
}

func referenced(address string, beside func(string) ([]byte, error)) ([]byte, error) {
	escaped, inFolder := strings.CutPrefix(address, folder)
	name, err := url.PathUnescape(escaped)
	if !inFolder || err != nil || !filepath.IsLocal(name) {
		return nil, fmt.Errorf("%q is outside the pack's folder; copy the schema beside the pack", address)
	}
	return beside(name)
}

// prepare checks a document's numbers, and adapts its keywords.
func prepare(document []byte) ([]byte, error) {
	value, err := strictjson.Parse(document)
	if err != nil {
		return nil, err
	}
	unlimited := math.MaxInt
	tree, err := value.Decode(&unlimited)
	if err != nil {
		return nil, err
	}
	if err := adapt(tree, ""); err != nil {
		return nil, err
	}
	return json.Marshal(tree)
}

// explain finds the place of a fault, which is in the last file that was loaded.
func explain(err error, loaded []string) []Violation {
	var faults []Violation
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		faults = violations(invalid)
	} else if pattern, ok := errors.AsType[*patternError](err); ok {
		faults = []Violation{pattern.Violation}
	} else {
		tidy := strings.NewReplacer("jsonschema: ", "", inline, "", folder, "")
		return []Violation{{Message: tidy.Replace(errors.Unwrap(err).Error())}}
	}
	for i, fault := range faults {
		faults[i].Message = strings.TrimSpace(fault.Pointer + " " + fault.Message)
		if len(loaded) > 0 {
			faults[i] = Violation{Message: "in " + loaded[len(loaded)-1] + ", " + faults[i].Message}
		}
	}
	return faults
}
