package pack

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"toolgate.example/toolgate/internal/packfile"
	"toolgate.example/toolgate/internal/strictjson"
)

// A claim is a match in one spelling, as sorted lists. Where two packs claim
// the same host and path, neither is the more specific, and both lose the requests.
type claim struct {
	hosts []string
	// servers has the hosts, and each that has a port once more without it.
	servers []string
	paths   []string
}

var stars = regexp.MustCompile(`\*+`)

func newClaim(settings matchSettings) (c claim) {
	for _, host := range orAnything(settings.Hosts) {
		host = strings.TrimSuffix(strings.ToLower(host), ".")
		c.hosts = append(c.hosts, host)
		c.servers = append(c.servers, host)
		port := (&url.URL{Host: host}).Port()
		if port != "" && !strings.Contains(host, "*") { // in a pattern, a port is more specific
			c.servers = append(c.servers, strings.TrimSuffix(host, ":"+port))
		}
	}
	for _, path := range orAnything(settings.Paths) {
		if path != "/" && !strings.Contains(path, "*") {
			path = strings.TrimSuffix(path, "/")
		}
		c.paths = append(c.paths, strictjson.Fold(path))
	}
	slices.Sort(c.hosts)
	slices.Sort(c.servers)
	slices.Sort(c.paths)
	return c
}

func orAnything(written []packfile.At[string]) []string {
	if len(written) == 0 {
		return []string{"*"}
	}
	patterns := make([]string, len(written))
	for i, pattern := range written {
		patterns[i] = stars.ReplaceAllString(pattern.Value, "*")
	}
	return patterns
}

// sharedHost returns a host that both claim on some path, or "".
func (c *claim) sharedHost(other *claim) string {
	host := firstShared(c.hosts, other.servers)
	if host == "" {
		host = firstShared(c.servers, other.hosts)
	}
	if host == "" || firstShared(c.paths, other.paths) == "" {
		return ""
	}
	return host
}

func firstShared(list, sorted []string) string {
	for _, item := range list {
		if _, found := slices.BinarySearch(sorted, item); found {
			return item
		}
	}
	return ""
}

// clash says why p cannot be in force beside other, or returns "". Packs with
// no match do not clash: they are for routes that name their pack.
func (p *Pack) clash(other *Pack, anyHost bool) string {
	if p.name == other.name {
		return fmt.Sprintf("%s also has a pack named %q; rename one", other.path, p.name)
	}
	if other.byNameOnly || (p.match.isAbsent() && other.match.isAbsent()) {
		return ""
	}
	if host := p.match.claim.sharedHost(&other.match.claim); host != "" {
		path := firstShared(p.match.claim.paths, other.match.claim.paths)
		const message = "pack %q in %s has the same match, for the host %q and the path %q; give each its own hosts or paths"
		return fmt.Sprintf(message, other.name, other.path, host, strings.ToLower(path))
	}
	if anyHost {
		if err := checkHostsAgree(other, p); err != nil {
			return err.Error()
		}
	}
	return ""
}

// shareCatchAll warns of packs with no match beside the first. Where one took
// all requests until now, it goes on doing so, and a newcomer blocks none of them.
func shareCatchAll(packs, inForce []*Pack) (warnings []packfile.Problem) {
	all := catchAlls(packs)
	if len(all) < 2 {
		return nil
	}
	first := all[0]
	var holder *Pack
	if before := catchAlls(inForce); len(before) == 1 {
		holder = Named(all, before[0].name)
	}
	message := "pack %q has no match either, so only the `pack` context extension can choose between them"
	if holder != nil {
		first = holder
		message = "pack %q has no match either, and keeps the requests that name no pack until a restart, which refuses them; give this pack a match"
	}
	for i, p := range packs {
		if p == first || !p.isCatchAll() {
			continue
		}
		warnings = append(warnings, packfile.Problem{Position: p.position, Message: fmt.Sprintf(message, first.name), Warning: true})
		if holder != nil {
			packs[i] = p.withByNameOnly(true)
		}
	}
	return warnings
}

func (p *Pack) isCatchAll() bool { return p.match.isAbsent() && !p.byNameOnly }

func catchAlls(packs []*Pack) []*Pack {
	return slices.DeleteFunc(slices.Clone(packs), func(p *Pack) bool { return !p.isCatchAll() })
}

func (p *Pack) withByNameOnly(byNameOnly bool) *Pack {
	if p.byNameOnly == byNameOnly {
		return p
	}
	changed := *p
	changed.byNameOnly = byNameOnly
	return &changed
}
