package recording

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// parse reads one line. The error is errCut for the start of an entry.
func parse(line []byte) (*Entry, error) {
	var entry Entry
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&entry)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) && mayBegin(line):
		return nil, errCut
	case err != nil || !isKnownVersion(entry.Version):
		return nil, explain(line, err)
	case decoder.InputOffset() < int64(len(line)):
		return nil, errors.New("the line is damaged: more follows its entry; put each on a line of its own")
	case !utf8.Valid(line):
		return nil, errors.New("the line is damaged: it is not UTF-8")
	}
	if key := entry.invalidKey(line); key != "" {
		return nil, fmt.Errorf("the line is damaged: it has no valid %q", key)
	}
	return &entry, nil
}

func isKnownVersion(version int) bool { return version >= FirstVersion && version <= Version }

// explain says what a line is, if not an entry.
func explain(line []byte, cause error) error {
	var keys map[string]json.RawMessage
	isObject := json.Unmarshal(line, &keys) == nil
	version := keys[versionKey]
	number, _ := strconv.Atoi(string(version)) // 0, which is no version, for anything else
	switch {
	case version != nil && !isKnownVersion(number):
		return fmt.Errorf("the recording is of version %.20s, and this toolgate reads versions %d to %d; use the toolgate that wrote it",
			version, FirstVersion, Version)
	case version != nil || Begins(line):
		return fmt.Errorf("the line is damaged: %w", cause)
	case keys["decision_id"] != nil && keys["verdict"] != nil:
		return errors.New("not a recording: it is a decision log, which has no arguments or schemas; make one with serve --record")
	case isObject:
		return fmt.Errorf("not a recording: the line has no %q; make one with serve --record", versionKey)
	default:
		return errors.New("not a recording: the line is not one JSON object in UTF-8; make one with serve --record")
	}
}

var (
	stages   = []decision.Stage{decision.StageOffer, decision.StageCall, decision.StageProposal, decision.StageListing}
	verdicts = []decision.Verdict{decision.Allow, decision.Block, decision.Pending, decision.Replay}
	vias     = []string{"", ViaForwardAuth, ViaDispatch}
)

// invalidKey names a key that is missing from the entry's line or has an unknown value, or returns "".
func (e *Entry) invalidKey(line []byte) string {
	switch {
	case e.Time.IsZero():
		return "time"
	case e.ID == "":
		return "decision_id"
	case !slices.Contains(stages, e.Stage):
		return "stage"
	case !slices.Contains(verdicts, e.Outcome.Verdict):
		return "verdict"
	case !slices.Contains(vias, e.Via):
		return "via"
	case slices.ContainsFunc(e.Calls, func(call Call) bool { return call.Arguments == nil }):
		return "arguments"
	case slices.ContainsFunc(e.Items, func(item Item) bool { return item.Kind != tool.KindResource && item.Kind != tool.KindPrompt }):
		return "kind"
	case e.lacksName(line):
		return "name"
	}
	return ""
}

// lacksName tells a name that is missing from an empty one, which is recorded for a tool that had none.
func (e *Entry) lacksName(line []byte) bool {
	hasUnnamedTool := slices.ContainsFunc(e.Tools, func(t Tool) bool { return t.Name == "" })
	hasUnnamedCall := slices.ContainsFunc(e.Calls, func(c Call) bool { return c.Name == "" })
	if !hasUnnamedTool && !hasUnnamedCall {
		return false
	}
	type named struct{ Name *string }
	var written struct{ Tools, Calls []named }
	if err := json.Unmarshal(line, &written); err != nil {
		return true
	}
	return slices.Contains(written.Tools, named{}) || slices.Contains(written.Calls, named{})
}
