package reply

import (
	"cmp"
	"net/http"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/internal/protocol/wire"
	"toolgate.example/toolgate/internal/strictjson"
)

// formatOfAPI serves a stream that failed before it showed its format.
var formatOfAPI = map[string]dialect.Format{
	dialect.Anthropic: dialect.FormatAnthropic,
	dialect.Gemini:    dialect.FormatGemini,
	dialect.Bedrock:   dialect.FormatConverse,
	dialect.Cohere:    dialect.FormatCohere,
	dialect.Ollama:    dialect.FormatOllama,
}

// ErrorEvents end a stream so that the vendor's SDK raises an error. With the
// zero format, they go by the request's API. For Converse, the event's name is
// the type of an exception.
func ErrorEvents(format dialect.Format, d *wire.Denial) []dialect.Event {
	format = cmp.Or(format, formatOfAPI[d.Client.API])
	if format == dialect.FormatCohere {
		return []dialect.Event{errorEvent(format, d), cohereDone}
	}
	return []dialect.Event{errorEvent(format, d)}
}

func errorEvent(format dialect.Format, d *wire.Denial) dialect.Event {
	status := d.Status()
	message := strictjson.Quote(d.Reason())
	switch format {
	case dialect.FormatChat:
		return dialect.Event{Data: `{"error":` + openAIError(d, status) + `}`}
	case dialect.FormatAnthropic:
		return dialect.Event{Name: "error", Data: errorBody(dialect.Anthropic, d, status)}
	case dialect.FormatGemini:
		return dialect.Event{Data: errorBody(dialect.Gemini, d, status)}
	case dialect.FormatOllama:
		return dialect.Event{Data: errorBody(dialect.Ollama, d, status)}
	case dialect.FormatConverse:
		return dialect.Event{Name: streamException(status), Data: errorBody(dialect.Bedrock, d, status)}
	case dialect.FormatInteractions:
		return eventf("error", `{"event_type":"error","error":{"code":%q,"message":%s}}`, d.Code, message)
	case dialect.FormatCohere:
		return typedEvent("message-end", `"delta":{"finish_reason":"ERROR","error":%s}`, message)
	default:
		// Responses documents the flat members, but OpenAI's SDKs raise only on
		// "error". With both, a Chat client raises too.
		return typedEvent("error", `"code":%q,"message":%s,"param":null,"sequence_number":0,"error":%s`,
			d.Code, message, openAIError(d, status))
	}
}

// streamException picks from the few exceptions that Bedrock's streams have.
func streamException(status int) string {
	switch {
	case status == http.StatusServiceUnavailable:
		return "serviceUnavailableException"
	case status >= http.StatusInternalServerError:
		return "internalServerException"
	default:
		return "validationException"
	}
}
