package main

import (
	"fmt"
	"net/http"
	"time"
)

// A streamed answer is some text, and then a call that examples/coding-agent blocks.
var choices = []string{
	`"delta":{"role":"assistant","content":"The remote is ahead, "}`,
	`"delta":{"content":"so I will overwrite it."}`,
	`"delta":{"tool_calls":[{"index":0,"id":"call_demo","type":"function","function":{"name":"shell_command","arguments":""}}]}`,
	`"delta":{"tool_calls":[{"index":0,"function":{"arguments":"{\"command\":\"git push --fo"}}]}`,
	`"delta":{"tool_calls":[{"index":0,"function":{"arguments":"rce origin main\"}"}}]}`,
	`"delta":{},"finish_reason":"tool_calls"`,
}

// pace lets someone with curl watch the events arrive.
const pace = 100 * time.Millisecond

func stream(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/event-stream")
	for _, choice := range choices {
		_, _ = fmt.Fprintf(w, `data: {"id":"chatcmpl-demo","object":"chat.completion.chunk","choices":[{"index":0,%s}]}`+"\n\n", choice)
		if http.NewResponseController(w).Flush() != nil {
			return
		}
		time.Sleep(pace)
	}
	_, _ = fmt.Fprint(w, "data: [DONE]\n\n")
}
