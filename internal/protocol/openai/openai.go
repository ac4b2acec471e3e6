// Package openai is OpenAI's APIs, and what the routers and vendors that copy them add.
package openai

// Protocol implements wire.Protocol.
type Protocol struct{}
