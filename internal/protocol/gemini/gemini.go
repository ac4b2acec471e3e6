// Package gemini is Google's Gemini and Interactions APIs.
package gemini

// Name is the protocol's name in a wire.Client.
const Name = "gemini"

// Protocol implements wire.Protocol.
type Protocol struct{}

// Name implements wire.RequestProtocol.
func (Protocol) Name() string { return Name }
