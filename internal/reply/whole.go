package reply

import (
	"encoding/json"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/policy/decision"
)

// Whole is the decision as a line of JSON for an application. It may log
// that, so the secrets in a remote server's URL are left out.
func Whole(d *decision.Decision) []byte {
	line, _ := json.Marshal(dialect.Displayed(*d)) // its raw JSON has passed the strict pass
	return append(line, '\n')
}
