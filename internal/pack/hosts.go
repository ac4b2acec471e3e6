package pack

import (
	"fmt"
	"slices"
)

// CheckAnyHost refuses packs between which only the host could choose. It is
// for a proxy that does not route by host, where a client could pick its pack.
func CheckAnyHost(packs []*Pack) error {
	for i, p := range packs {
		for _, other := range packs[:i] {
			if err := checkHostsAgree(other, p); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkHostsAgree(a, b *Pack) error {
	if !a.match.hasHostsOf(&b.match) && a.match.sharesPaths(&b.match) {
		return fmt.Errorf("the packs %q and %q differ by host on the same paths, and the proxy does not route by host, "+
			"so a client could choose its pack; give each upstream a prefix, and each pack its own match.paths", a.name, b.name)
	}
	return nil
}

func (m *match) sharesPaths(other *match) bool {
	if len(m.folded) == 0 || len(other.folded) == 0 {
		return true
	}
	for _, path := range m.folded {
		if slices.ContainsFunc(other.folded, path.Overlaps) {
			return true
		}
	}
	return false
}
