package protocol

import (
	"toolgate.example/toolgate/internal/protocol/anthropic"
	"toolgate.example/toolgate/internal/protocol/bedrock"
	"toolgate.example/toolgate/internal/protocol/cohere"
	"toolgate.example/toolgate/internal/protocol/gemini"
	"toolgate.example/toolgate/internal/protocol/mcp"
	"toolgate.example/toolgate/internal/protocol/ollama"
	"toolgate.example/toolgate/internal/protocol/openai"
	"toolgate.example/toolgate/internal/protocol/wire"
)

// protocols is every protocol. A new one is a package, and a row here.
// A caller is taken to speak the first that recognises it.
var protocols = []wire.Protocol{
	mcp.Protocol{},
	openai.Protocol{},
	anthropic.Protocol{},
	bedrock.Protocol{},
	gemini.Protocol{},
	ollama.Protocol{},
	cohere.Protocol{},
}

// fallback is what a caller is taken to speak if no protocol recognises it.
var fallback wire.Protocol = openai.Protocol{}

// grammar reads requests in all the protocols at once.
var grammar = wire.NewGrammar(protocols, fallback)

// protocolNamed returns the protocol that a [Client] names.
func protocolNamed(name string) wire.Protocol {
	for _, protocol := range protocols {
		if protocol.Name() == name {
			return protocol
		}
	}
	return fallback
}
