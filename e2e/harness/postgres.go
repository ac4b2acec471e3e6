package harness

import (
	"testing"

	"toolgate.example/toolgate/internal/testutil/postgrestest"
)

// Postgres returns the URL of an empty store, on a server that the package's tests share.
func Postgres(t testing.TB) string {
	t.Helper()
	return postgrestest.URL(t)
}
