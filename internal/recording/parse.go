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

	"toolgate.example/toolgate/policy/decision"
)

func parse(line []byte) (*Entry, error) {
	var entry Entry
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&entry)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) && (Begins(line) || bytes.HasPrefix([]byte(opening), line)):
		return nil, errCut
	case err != nil || entry.Version != Version:
		return nil, explain(line, err)
	case decoder.InputOffset() < int64(len(line)):
		return nil, errors.New("the line is damaged: more follows its entry; put each on a line of its own")
	case !utf8.Valid(line):
		return nil, errors.New("the line is damaged: it is not UTF-8")
	}
	return &entry, entry.check(line)
}

// explain says what a line is, if not an entry.
func explain(line []byte, cause error) error {
	var keys map[string]json.RawMessage
	isObject := json.Unmarshal(line, &keys) == nil
	switch version := keys[versionKey]; {
	case version != nil && string(version) != strconv.Itoa(Version):
		return fmt.Errorf("the recording is of version %.20s, and this toolgate reads version %d; use the toolgate that wrote it", version, Version)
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

func (e *Entry) check(line []byte) error {
	var lacking string
	switch {
	case e.Time.IsZero():
		lacking = "time"
	case e.ID == "":
		lacking = "decision_id"
	case !e.IsResponse() && e.Stage != decision.StageOffer && e.Stage != decision.StageCall:
		lacking = "stage"
	case !slices.Contains([]decision.Verdict{decision.Allow, decision.Block, decision.Pending, decision.Replay}, e.Outcome.Verdict):
		lacking = "verdict"
	case !slices.Contains([]string{"", "forward-auth", "dispatch"}, e.Via):
		lacking = "via"
	case slices.ContainsFunc(e.Calls, func(call Call) bool { return call.Arguments == nil }):
		lacking = "arguments"
	case e.lostName(line):
		lacking = "name"
	default:
		return nil
	}
	return fmt.Errorf("the line is damaged: it has no valid %q", lacking)
}

// lostName tells a name that is missing from an empty one, which is recorded for a tool that had none.
func (e *Entry) lostName(line []byte) bool {
	if !slices.ContainsFunc(e.Tools, func(t Tool) bool { return t.Name == "" }) && !slices.ContainsFunc(e.Calls, func(c Call) bool { return c.Name == "" }) {
		return false
	}
	type named struct{ Name *string }
	var written struct{ Tools, Calls []named }
	return json.Unmarshal(line, &written) != nil || slices.Contains(append(written.Tools, written.Calls...), named{})
}
