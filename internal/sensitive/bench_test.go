package sensitive

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// projectText is 64 KiB of the project's own files.
func projectText(b *testing.B, pattern string) string {
	b.Helper()
	names, _ := filepath.Glob(pattern)
	var text []byte
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		content, err := os.ReadFile(name)
		if err != nil {
			b.Fatal(err)
		}
		text = append(text, content...)
	}
	return string(text[:64<<10])
}

func benchmarkFind(b *testing.B, name string, d *Detector, text string) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			d.Find(text)
		}
		b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(text)), "ns/byte")
	})
}

func BenchmarkFind(b *testing.B) {
	code := projectText(b, "../engine/*.go")
	secrets := detector(b, Secrets)
	benchmarkFind(b, "code", secrets, code)
	benchmarkFind(b, "code-1MiB", secrets, strings.Repeat(code, 16))
	benchmarkFind(b, "code-in-JSON", secrets, strconv.Quote(code))
	benchmarkFind(b, "prose", secrets, projectText(b, "../../docs/*.md"))
	benchmarkFind(b, "code-all-classes", detector(b, Classes()...), code)
}

// BenchmarkHostile shows that a byte costs the same in a short text and in a long one.
func BenchmarkHostile(b *testing.B) {
	d := detector(b, Classes()...)
	for name, unit := range map[string]string{
		"keywords": "key", "assignments": "password=", "queries": "token:a/", "quotes": `secret='`, "backslashes": `\`,
		"escapes": `u005c`, "begin": "-----BEGIN PRIVATE" + " KEY-----\n", "jwt": "-eyJ", "prefixes": "sk-ant-",
		"urls": "://a:", "curl": "curl ", "digits": "1 ", "at": "a@", "bearer": "Authorization:", "names": "sk-admin-",
		"end": "\nabc -----END PRIVATE" + " KEY-----Ab", "indexes": "token]=", "glued": "XYglpat-",
		"netrc": "\nmachine a.b login ", "pgpass": ":*", "blocks": "\n password: |", "elements": "<password ", "comments": "password: | #",
		"manifests": "\nkind: Secret\ndata:\n a: b1c2", "numbers": "4111111111111111,",
	} {
		for _, size := range []int{64 << 10, 1 << 20} {
			benchmarkFind(b, name+"/"+strconv.Itoa(size), d, `\`+strings.Repeat(unit, size/len(unit)))
		}
	}
}
