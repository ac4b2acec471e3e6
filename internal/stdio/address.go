package stdio

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"path/filepath"

	"toolgate.example/toolgate/internal/pack"
)

// The engine knows a server by a host and a path, and stores its keys and
// approvals under them. Their spelling is thus part of the stored format.
const host = "stdio"

func pathOf(name string) string { return "/" + url.PathEscape(name) + "/mcp" }

// NameOf names a server by its command line. The arguments are hashed, since they may hold secrets.
func NameOf(command []string) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", command))
	return fmt.Sprintf("%s-%x", filepath.Base(command[0]), digest[:6])
}

// CheckPacks refuses packs that could not judge the named server's messages.
func CheckPacks(packs []*pack.Pack, name string) error {
	if len(packs) > 1 {
		return fmt.Errorf("stdio guards one server with one pack, and has no host or path to choose between %q and %q by; "+
			"give --pack once, with one file", packs[0].Name(), packs[1].Name())
	}
	target := pack.NewTarget(host, pathOf(name))
	if route := packs[0].Route(&target, false); route.API != "" || route.Err != nil {
		return fmt.Errorf("a route of pack %q covers %s, the path that stands for this server, so its messages would not be read as MCP; "+
			"narrow the route, or use a pack without it", packs[0].Name(), target.Sent)
	}
	return nil
}
