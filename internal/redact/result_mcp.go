package redact

import (
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/strictjson"
)

// A role is what a string is in an MCP server's message.
type role int

const (
	roleText role = iota // it is searched
	roleKept             // an id, a listing or media, which must reach the client as it is
	roleBlob             // a resource in base64
)

// maxProtocolDepth is below every field of MCP's own. It keeps the look at a string's surroundings linear.
const maxProtocolDepth = 12

var (
	rpcKeys = []string{"jsonrpc", "id", "method"}
	// listingKeys hold what a server offers. A client sends those names and URIs back.
	listingKeys = []string{"tools", "resources", "resourceTemplates", "prompts", "capabilities", "serverInfo"}
	// contentKeys show that a result is no listing, whatever else it has.
	contentKeys = []string{"content", "structuredContent", "isError", "toolResult", "contents", "messages"}
	// handleKeys hold what a client must send back or match, and no model reads.
	handleKeys = []string{
		"id", "progressToken", "taskId", "requestId", "elicitationId", "toolUseId",
		"nextCursor", "requestState", "io.modelcontextprotocol/subscriptionId",
	}
)

// A messageRoles tells the roles of one message's strings.
type messageRoles struct {
	result    int // where the last result that was asked about starts
	isContent bool
}

// isListed reports whether a place is in what a server offers. levels begin at the message.
func (m *messageRoles) isListed(place *strictjson.Place, levels []strictjson.Level) bool {
	if len(levels) < 3 || levels[0].Key != "result" || !slices.Contains(listingKeys, levels[1].Key) {
		return false
	}
	if levels[2].Index >= 0 && (len(levels) == 3 || levels[3].Index >= 0) { // a listing's entries are objects
		return false
	}
	if m.result != levels[1].Start {
		*m = messageRoles{result: levels[1].Start}
		for key := range place.Container(len(place.Levels) - len(levels) + 1).Members() {
			m.isContent = m.isContent || slices.Contains(contentKeys, key)
		}
	}
	return !m.isContent
}

func (m *messageRoles) of(place *strictjson.Place) role {
	levels := place.Levels
	if len(levels) > 0 && levels[0].Index >= 0 { // a batch
		levels = levels[1:]
	}
	switch {
	case len(levels) == 0:
		return roleText
	case len(levels) == 1 && slices.Contains(rpcKeys, levels[0].Key):
		return roleKept
	case m.isListed(place, levels):
		return roleKept
	case place.IsKey, len(levels) > maxProtocolDepth:
		return roleText
	}
	key := place.Key()
	switch {
	case isToolsOwn(levels):
		return roleText
	case (key == "data" || key == "blob") && !isStandardBase64(place.Text()):
		return roleText
	case key == "data" && isMediaType(sibling(place, "type")):
		return roleKept
	case slices.Contains(handleKeys, key):
		return roleKept
	case key == "url" && sibling(place, "mode") == "url": // a page for the user to sign in at
		return roleKept
	case key == "blob" && isMediaType(sibling(place, "mimeType")):
		return roleKept
	case key == "blob":
		return roleBlob
	default:
		return roleText
	}
}

// isToolsOwn reports whether a place is in JSON that the tool has shaped, where MCP's keys mean nothing.
func isToolsOwn(levels []strictjson.Level) bool {
	inLog := len(levels) > 1 && levels[0].Key == "params" && levels[1].Key == "data"
	return inLog || slices.ContainsFunc(levels, func(level strictjson.Level) bool { return level.Key == "structuredContent" })
}

func isMediaType(name string) bool {
	family, _, _ := strings.Cut(name, "/")
	return family == "image" || family == "audio" || family == "video"
}

// sibling returns the text of another member of the object that a place is in.
func sibling(place *strictjson.Place, key string) string {
	member, _ := place.Container(len(place.Levels) - 1).Get(key) // an ambiguous one counts as absent
	return member.Text()
}
