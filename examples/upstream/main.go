// Command upstream plays the LLM vendor in the demo. It has a plain answer, a
// streamed one and a mail, and logs each request to show what got past the gate.
// It passes /mcp on to a tool server, so that one Envoy cluster serves for both.
package main

import (
	"encoding/json"
	"flag"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"time"
)

const completion = `{"id":"chatcmpl-demo","object":"chat.completion","model":"demo","choices":[` +
	`{"index":0,"finish_reason":"stop","message":{"role":"assistant","content":"Hello from the demo upstream."}}]}`

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "address to listen on")
	tools := flag.String("mcp", "", "address of the server that answers /mcp")
	flag.Parse()

	if err := serve(*address, *tools); err != nil {
		slog.Error("cannot serve", "error", err)
		os.Exit(1)
	}
}

func serve(address, tools string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	slog.Info("listening", "address", listener.Addr())

	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", complete)
	routes.HandleFunc("POST /agent/v1/chat/completions", complete)
	routes.HandleFunc("POST /mail/v1/chat/completions", proposeMail)
	if tools != "" {
		routes.Handle("/mcp", httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: tools}))
	}
	server := http.Server{Handler: logged(routes), ReadHeaderTimeout: 10 * time.Second}
	return server.Serve(listener)
}

func logged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		slog.Info("received", "method", r.Method, "path", r.URL.Path,
			"decision_id", r.Header.Get("X-Toolgate-Decision-Id"))
		next.ServeHTTP(w, r)
	})
}

func complete(w http.ResponseWriter, r *http.Request) {
	// An answer that comes before a large body is read would reset the connection.
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, "cannot read the request", http.StatusBadRequest)
		return
	}
	var request struct{ Stream bool }
	if json.Unmarshal(body, &request) == nil && request.Stream {
		stream(w)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, completion)
}
