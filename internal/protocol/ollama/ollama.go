// Package ollama is Ollama's own chat API.
package ollama

// Protocol implements wire.Protocol.
type Protocol struct{}
