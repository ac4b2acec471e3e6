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

// refusalStatuses are those with which a server turns a request away before it acts.
var refusalStatuses = []int{
	http.StatusBadRequest,
	http.StatusUnauthorized,
	http.StatusForbidden,
	http.StatusNotFound,
	http.StatusMethodNotAllowed,
	http.StatusRequestEntityTooLarge,
	http.StatusUnsupportedMediaType,
	http.StatusTooManyRequests,
	// These two ask for the same request elsewhere.
	http.StatusTemporaryRedirect,
	http.StatusPermanentRedirect,
}

var errorEnvironment = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.Variable("status", cel.IntType),
		cel.Variable("result", cel.DynType),
		cel.CrossTypeNumericComparisons(true),
		cel.OptionalTypes(),
		ext.Strings(),
	)
})

// A notRunCondition picks the errors that prove that a handler did nothing. nil goes by refusalStatuses.
type notRunCondition struct{ program cel.Program }

func (l *Loader) notRunCondition(written packfile.At[string]) *notRunCondition {
	if !written.IsSet() {
		return nil
	}
	program, _ := l.program(errorEnvironment, "status and result", written)
	return &notRunCondition{program: program}
}

// holds is false for an expression that cannot be evaluated, since that proves nothing.
func (n *notRunCondition) holds(ctx context.Context, status int, result tree) bool {
	if n == nil {
		return slices.Contains(refusalStatuses, status)
	}
	value, _, err := n.program.ContextEval(ctx, object{"status": status, "result": forCEL(result)})
	return err == nil && value.Value() == true
}

// DidNotRun reports whether every entry for a tool takes an error for proof that it did not act.
func (c *Chain) DidNotRun(ctx context.Context, toolName string, status int, result tree) bool {
	if c.layers != nil {
		return c.layers.didNotRun(ctx, toolName, status, result)
	}
	isNamed := false
	for entry := range c.idempotency.tools.matching(toolName, nil) {
		if entry.shadow {
			continue
		}
		isNamed = true
		if !entry.notRunWhen.holds(ctx, status, result) {
			return false
		}
	}
	return isNamed || slices.Contains(refusalStatuses, status)
}
