//go:build !amd64 || purego

package strictjson

// skipText has no vector instructions here, and leaves all to [scanner.quotedFrom].
func skipText(_ []byte, i int) (next int, plain bool) { return i, true }
