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
