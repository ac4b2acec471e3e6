// Package secrettest makes up secrets at run time, so that no file of the
// project holds one for a scanner to find.
package secrettest

import (
	"math/rand/v2"
	"strings"
)

// Alphabets for Random.
const (
	Hex          = "0123456789abcdef"
	Alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
)

// A Secret is found wherever it stands as a word of its own.
type Secret struct {
	Kind  string // what its placeholder shows
	Value string
}

// AWS returns an access key's id, the same for the same seed.
func AWS(seed uint64) Secret { return All(seed)[0] }

// GitHub returns a personal access token, the same for the same seed.
func GitHub(seed uint64) Secret { return All(seed)[1] }

// Any returns a token of some service, the same for the same seed.
func Any(seed uint64) Secret {
	all := All(seed)
	return all[seed%uint64(len(all))]
}

// All returns a token of each of the common services. None needs an escape in JSON.
func All(seed uint64) []Secret {
	source := rand.New(rand.NewPCG(seed, 1)) //nolint:gosec // made-up values must repeat
	text := func(n int) string { return Random(source, Alphanumeric, n) }
	digits := func(n int) string { return Random(source, "123456789", n) }
	return []Secret{
		{"aws-access-token", "AKIA" + Random(source, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16)},
		{"github-pat", "ghp_" + text(36)},
		{"github-fine-grained-pat", "github_pat_" + text(22) + "_" + text(59)},
		{"gitlab-pat", "glpat-" + text(20)},
		{"openai-api-key", "sk-proj-" + text(74) + "T3Blbk" + "FJ" + text(74)},
		{"anthropic-api-key", "sk-ant-api03-" + text(93) + "AA"},
		{"gcp-api-key", "AIza" + text(35)},
		{"slack-bot-token", "xoxb-" + digits(12) + "-" + digits(12) + "-" + text(24)},
		{"stripe-access-token", "sk_live_" + text(24)},
		{"npm-access-token", "npm_" + text(36)},
		{"pypi-upload-token", "pypi-AgEIcHlwaS5vcmc" + text(70)},
		{"huggingface-access-token", "hf_" + Random(source, Alphanumeric[:52], 34)},
		{"jwt", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOi" + text(30) + "." + text(43)},
	}
}

// PrivateKey returns a PEM block of several lines, without a final line break.
func PrivateKey(seed uint64) Secret {
	source := rand.New(rand.NewPCG(seed, 2)) //nolint:gosec // made-up values must repeat
	const label = "PRIVATE KEY-----"
	lines := []string{"-----BEGIN " + label}
	for range 5 {
		lines = append(lines, Random(source, Alphanumeric+"+/", 64))
	}
	lines = append(lines, Random(source, Alphanumeric, 22)+"==", "-----END "+label)
	return Secret{"private-key", strings.Join(lines, "\n")}
}

// Random returns n characters of an alphabet.
func Random(source *rand.Rand, alphabet string, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[source.IntN(len(alphabet))]
	}
	return string(text)
}
