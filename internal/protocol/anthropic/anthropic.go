// Package anthropic is Anthropic's Messages API, and its agents' sessions.
package anthropic

// Protocol implements wire.Protocol.
type Protocol struct{}
