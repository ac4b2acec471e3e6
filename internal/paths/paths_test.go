package paths

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func listOf(t *testing.T, patterns ...string) *List {
	t.Helper()
	var list List
	for _, pattern := range patterns {
		if err := list.Add(pattern); err != nil {
			t.Fatal(err)
		}
	}
	return &list
}

func wantDenied(t *testing.T, match func(string) (string, bool), want bool, names string) {
	t.Helper()
	for name := range strings.FieldsSeq(names) {
		if pattern, got := match(name); got != want {
			t.Errorf("%s: denied is %v, by %q", name, got, pattern)
		}
	}
}

func TestAListDeniesEverySpelling(t *testing.T) {
	list := listOf(t, ".env", ".env.*", "!.env.{example,sample}", "~/.ssh/**", "!*.pub", ".git/hooks/**", "/etc/shadow", "/home/ann/x")
	wantDenied(t, list.Match, true, `.env ./.ENV a/b/../.env.staging /srv/.env/ .env. .env::$DATA a\.env ~/.ssh ~/.ſsh/k
		$HOME/.ssh/k ${HOME}/.ssh/k ~bob/.ssh/k /root/.ssh/k /Users/bob/.ssh/k C:\Users\bob\.ssh\k ~/../bob/.ssh/k
		.git/./hooks/pre-commit ../.git//hooks/a //etc/./shadow ~/../../etc/shadow /root/../etc/shadow ~/x /home/ann/x`)
	wantDenied(t, list.Match, false, `.env.example a/.ENV.Sample .envrc a.env .env/bin/python ~/.ssh/k.pub /srv/.ssh/k
		.git/hooks/../HEAD src/hooks/a etc/shadow /home/bob/x / . ~`)
}

func TestAGlobIsDeniedIfItCouldNameADeniedFile(t *testing.T) {
	list := listOf(t, ".env", ".env.*", "!.env.example", ".ssh/id_*", "!*.pub", "/etc/shadow", "secrets.json")
	wantDenied(t, list.MatchGlob, true, `.en* .* .e?v .[e]nv .[[:alpha:]]nv .env.p* **/.env* .{env,x} ~/.ssh/* ~/.s*/i*
		/etc/sha* /*/shadow sec*.json`)
	wantDenied(t, list.MatchGlob, false, `* */* *.json s* ?env .eslint* .[a-d]nv ~/.ssh/*.pub /etc/*.conf src/**/*.go [ a[`)
}

func TestBadPatternsAreRefused(t *testing.T) {
	for _, pattern := range []string{"", "!", "a[", "{a,b", "../a", strings.Repeat("{a,b}", 9)} {
		if new(List).Add(pattern) == nil {
			t.Errorf("%q is accepted", pattern)
		}
	}
}

func randomPath(random *rand.Rand, parts ...string) string {
	var path string
	for range 1 + random.IntN(4) {
		path += "/" + parts[random.IntN(len(parts))]
	}
	return path
}

func TestTheIndexAgreesWithTheLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		pattern := randomPath(random, "a", "b", "ab", "a?", "*b", "[ab]", "{a,ba}", "**") + "/c"
		name := randomPath(random, "a", "b", "ab", "ba") + "/c"
		if _, got := listOf(t, pattern).Match(name); got != doublestar.MatchUnvalidated(pattern, name) {
			t.Fatalf("%s on %s: got %v", pattern, name, got)
		}
	}
}

func TestSegmentsOverlapIfSomeNameMatchesBoth(t *testing.T) {
	names := []string{""}
	for i := 0; len(names[i]) < 8; i++ {
		names = append(names, names[i]+"a", names[i]+"b")
	}
	random := rand.New(rand.NewPCG(3, 4))
	segment := func() string { return strings.ReplaceAll(randomPath(random, "a", "b", "*", "?", "[ab]"), "/", "") }
	for range 500 {
		pattern := segment()
		glob := segment()
		want := false
		for _, name := range names[1:] {
			want = want || (doublestar.MatchUnvalidated(pattern, name) && doublestar.MatchUnvalidated(glob, name))
		}
		if got := segmentsOverlap(pattern, glob); got != want {
			t.Fatalf("%s and %s: got %v", pattern, glob, got)
		}
	}
}

func TestSplitAgreesWithClean(t *testing.T) {
	pieces := strings.Split(`/,/,/,.,..,a,src,.env,root,users,c:,~,$home,B,\, ,*,::$data,ſ`, ",")
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		name := ""
		for range random.IntN(7) {
			name += pieces[random.IntN(len(pieces))]
		}
		if got, want := split(nil, name), segments(nil, Clean(name)); !slices.Equal(got, want) {
			t.Fatalf("%q: got %q, want %q", name, got, want)
		}
	}
}
