package learn

import (
	"sync"

	"toolgate.example/toolgate/internal/redact"
	"toolgate.example/toolgate/internal/sensitive"
)

// secrets finds what must not be copied into a pack, which people commit.
var secrets = sync.OnceValue(func() *sensitive.Detector {
	detector, _ := sensitive.New(sensitive.Options{Detect: []string{sensitive.Secrets}}) // the class is a known one
	return detector
})

// holdsSecret counts a recording's placeholder too, which no real call would match.
func holdsSecret(text string) bool {
	return sensitive.HasPlaceholder(text) || len(secrets().Find(text)) > 0
}

func withoutSecrets(text string) string {
	return redact.Apply(text, redact.New(secrets()).Text(text))
}

// dropSecrets deletes the keywords of one level of a schema that spell out a secret.
func dropSecrets(level object) {
	for _, keyword := range []string{"const", "default", "description", "enum", "example", "examples", "pattern", "title", "$comment"} {
		if value, present := level[keyword]; present && holdsSecret(compact(value)) {
			delete(level, keyword)
		}
	}
}
