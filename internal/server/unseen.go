package server

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// responseWait is how long the first response gets to reach ext_proc.
const responseWait = 10 * time.Second

const unseenWarning = "toolgate: warning: a pack judges responses, and none has reached ext_proc %v after the first such request. " +
	"Unless the upstream is that slow, responses pass unjudged: add the ext_proc filter of envoy/envoy.yaml\n"

// warnUnseen returns what to call when a request passes whose response must be
// judged. It warns once, if by some time after the first no response was seen.
func warnUnseen(notices io.Writer, seen func() bool) func() {
	return sync.OnceFunc(func() {
		time.AfterFunc(responseWait, func() {
			if !seen() {
				fmt.Fprintf(notices, unseenWarning, responseWait)
			}
		})
	})
}
