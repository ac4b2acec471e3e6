package reply

import (
	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/policy/decision"
)

// ForApplication is the whole decision, less the secrets in a remote server's URL: applications log it.
func ForApplication(d decision.Decision) decision.Decision { return dialect.Displayed(d) }
