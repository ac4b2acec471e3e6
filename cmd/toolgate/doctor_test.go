package main

import (
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestDoctorOverTLS(t *testing.T) {
	var last atomic.Pointer[http.Request]
	server := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { last.Store(r) }))
	defer server.Close()
	command := doctorCommand{URL: server.URL + "/mcp?key=hush", Timeout: time.Minute, MaxHold: time.Second, Header: []string{"Host: example.com", "Authorization: Bearer a:b"}}
	if err := command.Run(); err == nil || !strings.Contains(err.Error(), "--ca-file") || strings.Contains(err.Error(), "hush") {
		t.Errorf("with an unknown authority: %v", err)
	}

	command.CAFile = filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(command.CAFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := command.Run(); !errors.Is(err, errRefused) {
		t.Fatalf("with no toolgate: %v", err)
	}
	if r := last.Load(); r.Host != "example.com" || r.TLS.ServerName != "example.com" || r.Header.Get("Authorization") != "Bearer a:b" {
		t.Errorf("the server got %s, %s, %v", r.Host, r.TLS.ServerName, r.Header)
	}
}

func TestDoctorCannotRun(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/tool", http.StatusFound)
		case "/stalled":
			_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice a hang-up
			<-r.Context().Done()
		case "/old":
			w.Header().Set("X-Toolgate-Verdict", "block")
		default:
			t.Errorf("got %s %s", r.Method, r.URL)
		}
	}))
	defer server.Close()
	for want, command := range map[string]doctorCommand{
		"a whole URL":     {URL: "localhost/mcp", Timeout: time.Minute, MaxHold: time.Second},
		"--max-hold must": {URL: server.URL, Timeout: time.Minute},
		"--timeout must":  {URL: server.URL},
		"'Name: value'":   {URL: server.URL, Timeout: time.Minute, MaxHold: time.Second, Header: []string{"Bearer hush"}},
		"no certificate":  {URL: server.URL, Timeout: time.Minute, MaxHold: time.Second, CAFile: "doctor.go"},
		"a redirect":      {URL: server.URL + "/moved?hush", Timeout: time.Minute, MaxHold: time.Second},
		"no answer":       {URL: server.URL + "/stalled?hush", Timeout: time.Millisecond, MaxHold: time.Second},
		"sent no report":  {URL: server.URL + "/old", Timeout: time.Minute, MaxHold: time.Second},
	} {
		if err := command.Run(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
