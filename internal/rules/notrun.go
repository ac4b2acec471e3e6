package rules

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"

	"toolgate.example/toolgate/internal/packfile"
)

// refusedUnread are the statuses with which a server turns a request away before it acts.
var refusedUnread = []int{
	http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusMethodNotAllowed,
	http.StatusRequestEntityTooLarge, http.StatusUnsupportedMediaType, http.StatusTooManyRequests,
	http.StatusTemporaryRedirect, http.StatusPermanentRedirect, // which ask for the same request elsewhere
}

var errorEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(cel.Variable("status", cel.IntType), cel.Variable("result", cel.DynType),
		cel.CrossTypeNumericComparisons(true), cel.OptionalTypes(), ext.Strings())
})

// notRun tells the errors that prove that a handler did nothing. nil is the default.
type notRun struct{ program cel.Program }

func (l *Loader) notRun(written packfile.At[string]) *notRun {
	if !written.IsSet() {
		return nil
	}
	program, _ := l.program(errorEnvironment, "status and result", written)
	return &notRun{program}
}

// accepts takes an expression that fails for no proof.
func (n *notRun) accepts(ctx context.Context, status int, result tree) bool {
	if n == nil {
		return slices.Contains(refusedUnread, status)
	}
	value, _, err := n.program.ContextEval(ctx, map[string]tree{"status": status, "result": forCEL(result)})
	return err == nil && value.Value() == true
}

// DidNotRun reports whether every entry for a tool takes an error for proof that it did not act.
func (c *Chain) DidNotRun(ctx context.Context, toolName string, status int, result tree) bool {
	named := false
	for _, entry := range c.idempotency.tools.Matching(toolName) {
		named = named || !entry.shadow
		if !entry.shadow && !entry.notRunWhen.accepts(ctx, status, result) {
			return false
		}
	}
	return named || slices.Contains(refusedUnread, status)
}
