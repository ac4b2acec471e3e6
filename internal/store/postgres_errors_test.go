package store

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

func TestAFatalErrorOfAServerOrAPoolerEndsTheConnection(t *testing.T) {
	for _, c := range []struct {
		name string
		sent pgconn.PgError
		want bool
	}{
		{"a server in another language", pgconn.PgError{Severity: "ВАЖНО", SeverityUnlocalized: "FATAL", Code: "57P01"}, true},
		{"a server's conflict", pgconn.PgError{Severity: "ERROR", SeverityUnlocalized: "ERROR", Code: serializationFailure}, false},
		{"a pooler that has lost its server", pgconn.PgError{Severity: "FATAL", Code: "08P01"}, true},
		{"a pooler that goes on", pgconn.PgError{Severity: "ERROR", Code: "08P01"}, false},
	} {
		if got := isDisconnected(fmt.Errorf("reading: %w", &c.sent)); got != c.want {
			t.Errorf("%s: got %t", c.name, got)
		}
	}
}
