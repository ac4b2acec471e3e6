package protocol

import (
	"encoding/json"
	"net/http"

	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
)

// A batchFailure is a line of a batch's results for a request that failed.
type batchFailure struct {
	CustomID string `json:"custom_id,omitempty"` // OpenAI and Anthropic
	Key      string `json:"key,omitempty"`       // Gemini
	RecordID string `json:"recordId,omitempty"`  // Bedrock

	Error  batchError   `json:"error"`
	Result *batchResult `json:"result,omitempty"` // where Anthropic's clients look for the error
}

type batchError struct {
	Type    string `json:"type"`
	Code    string `json:"code"`
	Message string `json:"message"`
}

type batchResult struct {
	Type  string `json:"type"`
	Error struct {
		Type  string     `json:"type"`
		Error batchError `json:"error"`
	} `json:"error"`
}

// DenyBatchLine returns the line that takes the place of one of a batch's
// results. It reports false for any other event.
func DenyBatchLine(line string, denial *Denial) (string, bool) {
	root, _ := strictjson.ParseLenient(line) // what is broken has no members
	failure := batchFailure{
		CustomID: wire.At(root, "custom_id").Text(),
		Key:      wire.At(root, "key").Text(),
		RecordID: wire.At(root, "recordId").Text(),
		Error:    batchError{Type: "invalid_request_error", Code: string(denial.Code), Message: denial.Reason()},
	}
	if failure.CustomID == "" && failure.Key == "" && failure.RecordID == "" {
		return "", false
	}
	if denial.Status() == http.StatusForbidden {
		failure.Error.Type = "permission_error"
	}
	if wire.At(root, "result").Raw != "" {
		failure.Result = &batchResult{Type: "errored"}
		failure.Result.Error.Type = "error"
		failure.Result.Error.Error = failure.Error
	}
	encoded, err := json.Marshal(failure)
	return string(encoded), err == nil
}
