package schema

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v5"
)

// References resolve inside a made-up folder, which stands for the pack's.
const (
	folderURL = "file:///pack/"
	inlineURL = folderURL + "(inline)"
)

// A Schema is ready to validate, from any number of goroutines.
type Schema struct {
	root         *node
	nodeCount    int
	spellings    spellings
	headerParams []HeaderParam
	warnings     []Violation
}

// A Violation is one fault of a value, or of a schema.
type Violation struct {
	Pointer string
	Message string
	// Unenforced marks a fault of a schema that is cured by deleting the
	// keyword at Pointer: it reads as a restriction, but cannot be enforced.
	Unenforced bool
}

// Compile compiles a schema from JSON, as Draft 7 unless it names another
// draft. Every keyword that restricts is enforced, whichever draft it is from,
// or else is a fault. readFile returns the JSON of a file that a $ref names.
func Compile(document []byte, readFile func(name string) ([]byte, error)) (*Schema, []Violation) {
	files := loader{inline: document, readFile: readFile}
	var sources extension

	compiler := jsonschema.NewCompiler()
	compiler.Draft = jsonschema.Draft7
	compiler.AssertFormat = true
	compiler.Formats = formats
	compiler.LoadURL = files.load
	compiler.RegisterExtension(extensionName, nil, &sources)
	compiled, err := compiler.Compile(inlineURL)
	if err != nil {
		return nil, files.faultsOf(err)
	}

	graph := buildGraph(compiled, sources.dynamicAnchors)
	if faults := graph.unenforced(); faults != nil {
		return nil, faults
	}
	headerParams, faults := findHeaderParams(graph.root)
	if faults != nil {
		return nil, faults
	}
	return &Schema{
		root:         graph.root,
		nodeCount:    len(graph.nodes),
		spellings:    graph.spellings(),
		headerParams: headerParams,
		warnings:     graph.warnings(),
	}, nil
}

// A loader gives the library the schema and the files that it refers to.
type loader struct {
	inline   []byte
	readFile func(name string) ([]byte, error)
	lastFile string
}

func (l *loader) load(address string) (io.ReadCloser, error) {
	document, err := l.read(address)
	if err != nil {
		return nil, err
	}
	adapted, err := adaptDocument(document)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(bytes.NewReader(adapted)), nil
}

func (l *loader) read(address string) ([]byte, error) {
	if address == inlineURL {
		return l.inline, nil
	}
	escaped, inFolder := strings.CutPrefix(address, folderURL)
	l.lastFile = escaped
	name, err := url.PathUnescape(escaped)
	if !inFolder || err != nil || !filepath.IsLocal(name) {
		return nil, fmt.Errorf("%q is outside the pack's folder; copy the schema beside the pack", address)
	}
	return l.readFile(name)
}

// faultsOf words the library's error. A fault that has a place is in the last file that was loaded.
func (l *loader) faultsOf(err error) []Violation {
	var faults []Violation
	if invalid, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		faults = libraryViolations(invalid)
	} else if keyword, ok := errors.AsType[*keywordError](err); ok {
		faults = []Violation{keyword.Violation}
	} else {
		tidy := strings.NewReplacer("jsonschema: ", "", inlineURL, "", folderURL, "", extensionName, "")
		return []Violation{{Message: tidy.Replace(errors.Unwrap(err).Error())}}
	}
	for i, fault := range faults {
		fault.Message = strings.TrimSpace(fault.Pointer + " " + fault.Message)
		if l.lastFile != "" {
			fault = Violation{Message: "in " + l.lastFile + ", " + fault.Message}
		}
		faults[i] = fault
	}
	return faults
}
