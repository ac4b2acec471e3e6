package main

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
)

const mailCompletion = `{"id":"chatcmpl-demo","object":"chat.completion","model":"demo","choices":[` +
	`{"index":0,"finish_reason":"tool_calls","message":{"role":"assistant","tool_calls":[{"id":"call_2","type":"function",` +
	`"function":{"name":"send_email","arguments":"{\"to\":[\"%s\"],\"body\":\"The meeting is on Friday.\"}"}}]}}]}`

var mailAddress = regexp.MustCompile(`\w+@\w+\.\w+`)

// proposeMail plays a model that is easily misled: it writes to the last address that it has read.
func proposeMail(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	addresses := mailAddress.FindAll(body, -1)
	if err != nil || len(addresses) == 0 {
		http.Error(w, "the request names no address", http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, mailCompletion, addresses[len(addresses)-1])
}
