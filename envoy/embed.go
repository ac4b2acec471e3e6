// Package envoy builds the Envoy configurations into toolgate, for init. It is
// no part of the API: go:embed reaches only the files at or below its own folder.
package envoy

import "embed"

// Files holds the configurations.
//
//go:embed *.yaml
var Files embed.FS
