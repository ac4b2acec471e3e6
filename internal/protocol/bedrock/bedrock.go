// Package bedrock is Amazon Bedrock's Converse and InvokeModel APIs, and its agents.
package bedrock

// Protocol implements wire.Protocol.
type Protocol struct{}
