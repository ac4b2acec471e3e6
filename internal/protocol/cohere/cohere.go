// Package cohere is Cohere's chat APIs.
package cohere

// Name is the protocol's name in a wire.Client.
const Name = "cohere"

// Protocol implements wire.Protocol.
type Protocol struct{}

// Name implements wire.RequestProtocol.
func (Protocol) Name() string { return Name }
