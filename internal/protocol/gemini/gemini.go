// Package gemini is Google's Gemini and Interactions APIs.
package gemini

// Protocol implements wire.Protocol.
type Protocol struct{}
