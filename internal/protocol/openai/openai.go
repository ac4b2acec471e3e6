// Package openai is OpenAI's APIs, and what the routers and vendors that copy them add.
package openai

// Name is the protocol's name in a wire.Client.
const Name = "openai"

// Protocol implements wire.Protocol.
type Protocol struct{}

// Name implements wire.RequestProtocol.
func (Protocol) Name() string { return Name }
