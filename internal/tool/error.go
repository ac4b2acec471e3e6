package tool

import (
	"errors"
	"fmt"

	"toolgate.example/toolgate/policy/decision"
)

// An Error is a cause for refusal that is no policy's, such as a body that
// cannot be read. The caller is shown its message.
type Error struct {
	Code  decision.Code
	cause error
}

func (e *Error) Error() string { return e.cause.Error() }

func (e *Error) Unwrap() error { return e.cause }

// Errorf makes an [*Error], whose message is as [fmt.Errorf] writes it.
func Errorf(code decision.Code, format string, args ...any) error {
	return &Error{Code: code, cause: fmt.Errorf(format, args...)}
}

// CodeOf is the code of an [*Error], and internal_error for any other error.
func CodeOf(err error) decision.Code {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return decision.InternalError
}

// ErrOverloaded refuses a body for which no memory is free.
var ErrOverloaded = Errorf(decision.Overloaded, "toolgate has no room for another large body; try again, or raise --max-in-flight")

// Unreadable refuses a response that cannot be judged.
func Unreadable(cause string) error {
	return Errorf(decision.UnreadableResponse, "the response cannot be judged, so it is withheld: %s", cause)
}
