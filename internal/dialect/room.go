package dialect

import (
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
	"toolgate.example/toolgate/policy/decision"
)

// Overloaded is the fault of a body for which there is no room.
var Overloaded = Faultf(decision.Overloaded, "toolgate has no room for another large body; try again, or raise --max-in-flight")

// A Room is asked before more memory is taken than a body's own size accounts
// for. A negative size gives some back. A nil Room has no bound.
type Room func(more int) bool

func (room Room) take(more int) bool { return room == nil || room(more) }

// ForTree makes room for the most that JSON may take once it is decoded.
func (room Room) ForTree(text string) *Fault {
	const bytesPerValue = 64
	values := 1 + strings.Count(text, ",") + 2*strings.Count(text, "[") + (1+strictjson.ObjectCost)*strings.Count(text, "{")
	if !room.take(bytesPerValue * min(values, MaxArgumentValues)) {
		return Overloaded
	}
	return nil
}
