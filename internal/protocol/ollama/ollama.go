// Package ollama is Ollama's own chat API.
package ollama

// Name is the protocol's name in a wire.Client.
const Name = "ollama"

// Protocol implements wire.Protocol.
type Protocol struct{}

// Name implements wire.RequestProtocol.
func (Protocol) Name() string { return Name }
