package sinks

import (
	"reflect"
	"testing"
)

func TestASpanNamesARemoteServerByItsHost(t *testing.T) {
	if got := spanNames([]string{"a/b", "mcp:https://me:hush@a.test/s/hush/mcp?hush"}); !reflect.DeepEqual(got, []string{"a/b", "mcp:https://…@a.test"}) {
		t.Errorf("got %q", got)
	}
}
