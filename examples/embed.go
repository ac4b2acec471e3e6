// Package examples builds the example packs into toolgate, as its presets. It is
// no part of the API: go:embed reaches only the files at or below its own folder.
package examples

import "embed"

// Files holds each example's pack, its cases, and the files that they name.
//
//go:embed */*.yaml */*.json */calls/*.json
var Files embed.FS
