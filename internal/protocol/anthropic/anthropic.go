// Package anthropic is Anthropic's Messages API, and its agents' sessions.
package anthropic

// Name is the protocol's name in a wire.Client.
const Name = "anthropic"

// Protocol implements wire.Protocol.
type Protocol struct{}

// Name implements wire.RequestProtocol.
func (Protocol) Name() string { return Name }
