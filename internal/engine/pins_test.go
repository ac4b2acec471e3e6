package engine

import (
	"strconv"
	"testing"
)

func TestManyAddressesCannotPushAChangedToolOut(t *testing.T) {
	var changed changedTools
	at := func(path string) toolAddress { return toolAddress{pack: "p", tool: "read", host: "//h", path: path} }
	changed.set(at("/first"), "new")
	for i := range maxChangedTools {
		changed.set(at("/"+strconv.Itoa(i)), "new")
	}
	changed.set(at("/last"), "new")
	if len(changed.byAddress) > maxChangedTools {
		t.Errorf("%d entries are kept", len(changed.byAddress))
	}
	for _, path := range []string{"/first", "/last"} {
		if got := changed.digests(at(path), at(path)); len(got) != 1 {
			t.Errorf("%s: got %q", path, got)
		}
	}
}

func TestAnotherHostIsNoWayRoundAChangedTool(t *testing.T) {
	var changed changedTools
	changed.set(toolAddress{pack: "p", tool: "read", host: "//a", path: "/mcp"}, "new")
	call := toolAddress{pack: "p", tool: "read", host: "//b", path: "/mcp"}
	if got := changed.digests(call, call.anyHost()); len(got) != 1 {
		t.Errorf("where every host has one upstream: got %q", got)
	}
	if got := changed.digests(call, call); len(got) != 0 {
		t.Errorf("where the proxy routes by host: got %q", got)
	}
}
