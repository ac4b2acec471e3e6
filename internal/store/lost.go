package store

import "errors"

// A lostError says that the store no longer holds what it has acknowledged, or
// may not. To go on with it would let keys run again.
type lostError string

func (l lostError) Error() string { return string(l) }

const (
	startAnew = "restore it, or restart toolgate to go on without what it held"

	errRemoved  = lostError("its file has been removed or moved: " + startAnew)
	errReplaced = lostError("its file has been replaced: " + startAnew)
	errCutShort = lostError("its file has been emptied or cut short: " + startAnew)
	errDamaged  = lostError("its file has been damaged: restore a copy, and restart toolgate")
	errFlushed  = lostError("it has been flushed or replaced: " + startAnew)
	errEvicted  = lostError("it has evicted keys: " + startAnew)
)

// Cause says why a transaction failed, in words that name no path or address,
// so that a caller may be shown them.
func Cause(err error) string {
	if lost, ok := errors.AsType[lostError](err); ok {
		return string(lost)
	}
	if unfit, ok := errors.AsType[unfitError](err); ok {
		return string(unfit)
	}
	return "it does not answer"
}
