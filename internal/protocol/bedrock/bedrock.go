// Package bedrock is Amazon Bedrock's Converse and InvokeModel APIs, and its agents.
package bedrock

// Name is the protocol's name in a wire.Client.
const Name = "bedrock"

// Protocol implements wire.Protocol.
type Protocol struct{}

// Name implements wire.RequestProtocol.
func (Protocol) Name() string { return Name }
