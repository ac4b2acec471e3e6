package protocol

import (
	"encoding/json"
	"net/http"

	"github.com/tidwall/gjson"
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
// results. It reports false for any other event. The line must have been read
// with no error, since only then is it strict JSON.
func DenyBatchLine(line string, denial *Denial) (string, bool) {
	failure := batchFailure{
		CustomID: gjson.Get(line, "custom_id").Str,
		Key:      gjson.Get(line, "key").Str,
		RecordID: gjson.Get(line, "recordId").Str,
		Error:    batchError{Type: "invalid_request_error", Code: string(denial.Code), Message: denial.Reason()},
	}
	if failure.CustomID == "" && failure.Key == "" && failure.RecordID == "" {
		return "", false
	}
	if denial.Status() == http.StatusForbidden {
		failure.Error.Type = "permission_error"
	}
	if gjson.Get(line, "result").Exists() {
		failure.Result = &batchResult{Type: "errored"}
		failure.Result.Error.Type = "error"
		failure.Result.Error.Error = failure.Error
	}
	encoded, err := json.Marshal(failure)
	return string(encoded), err == nil
}
