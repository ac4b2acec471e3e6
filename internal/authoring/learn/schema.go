package learn

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"toolgate.example/toolgate/internal/schema"
	"toolgate.example/toolgate/internal/strictjson"
)

// maxCompiles bounds the rounds of readSchema. Deleting one keyword can leave another without effect.
const maxCompiles = 8

// A learnedSchema is a tool's schema in the form that a pack takes.
type learnedSchema struct {
	schema     tree
	hadFormats bool
	dropped    []string // the pointers of keywords that could not be enforced
}

// readSchema turns a schema as a vendor or a server wrote it into one that
// loads. Beside an error, it returns the schema as far as it got.
func readSchema(written string) (learnedSchema, error) {
	root, err := decode(written)
	if inner, isText := root.(string); isText { // Bedrock's speech models take a schema as a string
		root, err = decode(inner)
	}
	if err != nil {
		return learnedSchema{}, err
	}
	eachSchema(root, standardize)
	eachSchema(root, dropSecrets)
	read := learnedSchema{schema: root, hadFormats: dropFormats(root)}

	faults := faultsOf(root)
	for round := 1; len(faults) > 0; round++ {
		hard := slices.DeleteFunc(slices.Clone(faults), func(fault schema.Violation) bool { return fault.Unenforced })
		if len(hard) > 0 {
			return read, firstFault(hard)
		}
		if round == maxCompiles {
			return read, firstFault(faults)
		}
		for _, fault := range faults {
			deleteAt(root, fault.Pointer)
			read.dropped = append(read.dropped, fault.Pointer)
		}
		faults = faultsOf(root)
	}
	return read, nil
}

func decode(text string) (tree, error) {
	value, err := strictjson.ParseString(text)
	if err != nil {
		return nil, err
	}
	unlimited := math.MaxInt
	return value.Decode(&unlimited)
}

func faultsOf(candidate tree) []schema.Violation {
	_, faults := schema.Compile([]byte(compact(candidate)), func(string) ([]byte, error) {
		return nil, errors.New("a learned schema may not refer to a file")
	})
	return faults
}

// firstFault picks one by its text, so that the choice is the same in every run.
func firstFault(faults []schema.Violation) error {
	first := slices.MinFunc(faults, func(a, b schema.Violation) int { return strings.Compare(a.Message, b.Message) })
	return fmt.Errorf("%.200s", first.Message)
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// deleteAt deletes the member that a JSON pointer names, if it is there.
func deleteAt(value tree, pointer string) {
	step, rest, hasMore := strings.Cut(strings.TrimPrefix(pointer, "/"), "/")
	step = pointerEscapes.Replace(step)
	switch value := value.(type) {
	case object:
		if hasMore {
			deleteAt(value[step], "/"+rest)
		} else {
			delete(value, step)
		}
	case []tree:
		i, err := strconv.Atoi(step)
		if hasMore && err == nil && i >= 0 && i < len(value) {
			deleteAt(value[i], "/"+rest)
		}
	}
}
