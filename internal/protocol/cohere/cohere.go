// Package cohere is Cohere's chat APIs.
package cohere

// Protocol implements wire.Protocol.
type Protocol struct{}
