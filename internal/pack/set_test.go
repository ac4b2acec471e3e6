package pack

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"toolgate.example/toolgate/internal/packfile"
)

func packMatching(name string, hosts, paths []string) *Pack {
	written := func(values []string) (list []packfile.At[string]) {
		for _, value := range values {
			list = append(list, packfile.At[string]{Value: value})
		}
		return list
	}
	return &Pack{name: name, match: newMatch(&packfile.File{}, matchSettings{Hosts: written(hosts), Paths: written(paths)})}
}

func TestTheIndexChoosesAsAScanOfAllPacksDoes(t *testing.T) {
	hostPatterns := []string{"a.org", "B.org", "a.org:443", "a.org:80*", "*.org", "*.a.org", "x*.a.org", "a.*", "*", "*.a.*", "*:8080", "[::1]", "::1", "a*a.org"}
	pathPatterns := []string{"/", "/a", "/a/", "/A/*", "/a/*", "/a/b*", "*/b", "/*/b/*", "*", "/b", "/k*", "/\u212a/*", `/a\*`, "/a*a"}
	hosts := []string{"a.org", "A.ORG.", "b.org", "a.org:443", "a.org:8080", "x.a.org", "xy.a.org:80", "a.com", "[::1]", "[::1]:8080", "", "a.org:x", "aa.org"}
	paths := []string{"", "/", "/a", "/a/", "/A/b", "/a/b/c", "/a/../b", "//a/b", "/%61/b", "/b;x", "/K/a", "/\u212a/a", "/a*", "/c?q", "/aa", "/%ff"}
	random := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // Seeded, to be repeatable.
	some := func(from []string) (picked []string) {
		for range random.IntN(3) {
			picked = append(picked, from[random.IntN(len(from))])
		}
		return picked
	}
	chosen := 0
	for range 200 {
		var packs []*Pack
		for i := range 2 + random.IntN(10) {
			packs = append(packs, packMatching(fmt.Sprint(i), some(hostPatterns), some(pathPatterns)))
		}
		set, err := NewSet(packs)
		if err != nil {
			t.Fatal(err)
		}
		for _, host := range hosts {
			for _, path := range paths {
				target := NewTarget(host, path)
				anyHost := random.IntN(4) == 0
				got, gotErr := set.Choose("", &target, anyHost)
				want, wantErr := chooseAmong(packs, &target, anyHost, true)
				if got != want || fmt.Sprint(gotErr) != fmt.Sprint(wantErr) {
					t.Fatalf("%q %q: got %v, %v; want %v, %v", host, path, got, gotErr, want, wantErr)
				}
				if got != nil {
					chosen++
				}
			}
		}
	}
	if chosen < 10_000 {
		t.Errorf("only %d requests found a pack", chosen)
	}
}

func TestTheIndexLeavesOnePackOfMany(t *testing.T) {
	for _, c := range []struct{ host, path string }{
		{"t%d.example.org", "/*"}, {"*.t%d.example.org", "/*"}, {"t%d-*.example.org", "*"}, {"example.org", "/t%d/*"},
	} {
		spell := func(pattern string, i int) string { return strings.ReplaceAll(pattern, "%d", fmt.Sprint(i)) }
		var packs []*Pack
		for i := range 500 {
			packs = append(packs, packMatching(fmt.Sprint(i), []string{spell(c.host, i)}, []string{spell(c.path, i)}))
		}
		set, err := NewSet(packs)
		if err != nil {
			t.Fatal(err)
		}
		target := NewTarget(strings.ReplaceAll(spell(c.host, 42), "*", "x"), strings.ReplaceAll(spell(c.path, 42), "*", "x"))
		if found := set.candidates(nil, &target, false); len(found) != 1 || found[0] != packs[42] {
			t.Errorf("%v: %d candidates", c, len(found))
		}
	}
}
