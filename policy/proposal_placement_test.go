package policy_test

import (
	"fmt"
	"strings"
	"testing"
)

// chatEntries is one chunk with several pieces: an index, a name and arguments each.
func chatEntries(pieces ...[3]string) string {
	entries := make([]string, len(pieces))
	for i, piece := range pieces {
		entries[i] = fmt.Sprintf(`{"index":%s,"function":{"name":%q,"arguments":%q}}`, piece[0], piece[1], piece[2])
	}
	return `{"choices":[{"index":0,"delta":{"tool_calls":[` + strings.Join(entries, ",") + `]}}]}`
}

func withID(id, chunk string) string { return `{"id":"` + id + `",` + chunk[1:] }

func TestPiecesThatAnSDKPlacesElsewhereOrSkipsAreRefused(t *testing.T) {
	head := `{"q":"DR`
	tail := `OP it"}`
	whole := `{"q":"DROP it"}`
	around := func(middle string) string {
		return named(blockStart(0, "sql", "{}"), blockPiece(0, head)) + middle + named(blockPiece(0, tail), blockStop(0))
	}
	const name = "event: content_block_delta\n"
	filler := blockPiece(0, "x")
	opened := sse(chatPiece(0, "0", "a", "docs", ""), chatPiece(0, "1", "b", "sql", ""))
	choice := func(chunk string) string { return chunk[len(`{"choices":[`) : len(chunk)-len("]}")] }
	for kind, stream := range map[string]string{
		"index -1 after two calls": opened + sse(chatPiece(0, "-1", "", "", whole)),
		"index true":               opened + sse(chatPiece(0, "true", "", "", whole)),
		"an escaped index":         opened + sse(chatPiece(0, `"\u0031"`, "", "", whole)),
		"a gap that is filled":     sse(chatEntries([3]string{"1", "sql", ""}, [3]string{"0", "", whole}, [3]string{"1", "", "{}"})),
		"choice -1":                sse(chatPiece(0, "0", "a", "docs", ""), chatPiece(1, "0", "b", "sql", ""), chatPiece(-1, "0", "", "", whole)),
		"a choice twice":           sse(`{"choices":[` + choice(chatPiece(0, "0", "a", "x", "")) + "," + choice(chatPiece(0, "0", "a", "sql", "{}")) + "]}"),
		"block -1":                 named(blockStart(0, "docs", "{}"), blockStart(1, "sql", "{}"), blockPiece(-1, whole)),
		"item -1":                  sse(itemEvent("added", functionItem("")), strings.Replace(itemText("function_call_arguments.delta", "delta", "{}"), ":0", ":-1", 1)),
		"another chunk id":         sse(withID("c", chatPiece(0, "0", "a", "sql", head)), withID("d", chatPiece(0, "0", "", "", "x")), withID("c", chatPiece(0, "0", "", "", tail))),
		"after the stop":           around(named(`{"type":"message_stop"}`)),
		"no string":                around(named(strings.Replace(filler, `"x"`, "1", 1))),
		"a text's index":           named(`{"type":"content_block_start","index":0,"content_block":{"type":"text"}}`, blockStart(0, "sql", "{}"), blockPiece(0, `{"q":"a"}`)),
		"no type":                  around(name + sse(strings.Replace(filler, "content_block_delta", "", 1))),
		"outside data":             around(name + filler + "\n\n"),
		"in a list":                around(name + sse("["+filler+"]")),
		"behind a mark":            around("\ufeff" + named(filler)),
		"behind a return":          around(name + ": note\r" + sse(filler)),
		"after a return":           around(": note\r\r" + named(filler)),
	} {
		t.Run(kind, func(t *testing.T) {
			answered(streamRequest, typeSSE, stream).cutEveryWay(t, engineFor(t, noDropping), "unreadable_response")
		})
	}
}

func TestIndexesThatMisleadNobodyPass(t *testing.T) {
	for kind, stream := range map[string]string{
		"from 1":               sse(chatPiece(0, "1", "a", "sql", "{"), chatPiece(0, "1", "", "", "}"), chatPiece(0, "2", "b", "docs", "{}")),
		"from 1, in one chunk": sse(chatEntries([3]string{"1", "sql", "{}"}, [3]string{"2", "docs", "{}"})),
		"an id for each chunk": sse(withID("c", chatPiece(0, "0", "a", "sql", "{")), withID("d", chatPiece(0, "0", "", "", "}"))),
		"always -1":            sse(chatPiece(0, "-1", "a", "sql", "{"), chatPiece(0, "-1", "", "", "}")),
		"back and forth":       sse(chatEntries([3]string{"0", "sql", "{"}, [3]string{"1", "docs", "{"}, [3]string{"1", "", "}"}, [3]string{"0", "", "}"})),
	} {
		t.Run(kind, func(t *testing.T) {
			answered(streamRequest, typeSSE, stream).cutEveryWay(t, engineFor(t, noDropping), "allow")
		})
	}
}
