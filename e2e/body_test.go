package e2e_test

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"toolgate.example/toolgate/e2e/harness"
)

func contentType(value string) http.Header { return http.Header{"Content-Type": {value}} }

func TestBodiesThatAreRead(t *testing.T) {
	t.Parallel()
	forms := map[string]func(tool string) request{
		"plain":                   plainOffer,
		"chunked":                 func(tool string) request { return request{Body: offer(tool), NoLength: true} },
		"HTTP/2":                  func(tool string) request { return request{Body: offer(tool), HTTP2: true} },
		"HTTP/2 without a length": func(tool string) request { return request{Body: offer(tool), HTTP2: true, NoLength: true} },
		"on a GET":                func(tool string) request { return request{Body: offer(tool), Method: http.MethodGet} },
		"byte order mark":         func(tool string) request { return request{Body: "\ufeff" + offer(tool)} },
		"labelled as a form": func(tool string) request {
			return request{Body: offer(tool), Header: contentType("application/x-www-form-urlencoded")}
		},
		"2 MB":  func(tool string) request { return request{Body: offerOfSize(2_000_000, tool)} },
		"5 MiB": func(tool string) request { return request{Body: offerOfSize(5<<20, tool)} },
	}
	inEachEncoding(t, func(t *testing.T, gate *harness.Gate) {
		for name, form := range forms {
			t.Run(name, func(t *testing.T) { judges(t, gate, form) })
		}
	})
}

func TestRequestsWithoutABody(t *testing.T) {
	t.Parallel()
	requests := map[string]request{
		"GET":                        {Method: http.MethodGet, Path: "/v1/models"},
		"HTTP/2 GET":                 {Method: http.MethodGet, Path: "/v1/models", HTTP2: true},
		"DELETE":                     {Method: http.MethodDelete, Path: "/v1/files/f"},
		"POST":                       {Path: "/v1/batches/b/cancel"},
		"HTTP/2 POST":                {Path: "/v1/batches/b/cancel", HTTP2: true},
		"POST of no chunks":          {Path: "/v1/batches/b/cancel", NoLength: true},
		"HTTP/2 POST of empty frame": {Path: "/v1/batches/b/cancel", NoLength: true, HTTP2: true},
	}
	inEachEncoding(t, func(t *testing.T, gate *harness.Gate) {
		for name, sent := range requests {
			t.Run(name, func(t *testing.T) { gate.Allows(t, sent) })
		}
		// `curl -X POST` states no length, and is often given a content type.
		for name, header := range map[string]string{"curl POST": "", "curl POST with a content type": "Content-Type: application/json\r\n"} {
			t.Run(name, func(t *testing.T) {
				gate.WantAllowed(t, gate.Proxy.SendRaw(t, "POST /v1/batches/b/cancel HTTP/1.1\r\nHost: llm.test\r\n"+header+"\r\n"))
			})
		}
	})
}

func TestBodiesThatAreRefused(t *testing.T) {
	t.Parallel()
	gate := weatherGate(t)
	utf16 := "\xff\xfe" + strings.Join(strings.Split(offerAfter("", declared), ""), "\x00") + "\x00"
	gate.Denies(t, request{Body: `{"tools":[],` + offer(undeclared)[1:]}, http.StatusBadRequest, "ambiguous_body")
	gate.Denies(t, request{Body: offer(declared) + offer(undeclared)}, http.StatusBadRequest, "malformed_body")
	gate.Denies(t, request{Body: offerAfter("\xff", declared)}, http.StatusBadRequest, "malformed_body")
	gate.Denies(t, request{Body: utf16}, http.StatusUnsupportedMediaType, "unsupported_body", "api: none")
	gate.Denies(t, request{Body: strings.Repeat("[", 8<<20)}, http.StatusRequestEntityTooLarge, "too_large")
}

func TestForms(t *testing.T) {
	t.Parallel()
	upload := func(field string) request {
		var body strings.Builder
		form := multipart.NewWriter(&body)
		file, _ := form.CreateFormFile("file", "speech.wav") // A Builder takes every write.
		_, _ = file.Write(bytes.Repeat([]byte{0xff, 0, 0xfe}, 1<<20))
		_ = form.WriteField(field, "x")
		_ = form.Close()
		return request{Path: "/v1/audio/transcriptions", Header: contentType(form.FormDataContentType()), Body: body.String()}
	}
	inEachEncoding(t, func(t *testing.T, gate *harness.Gate) {
		gate.Allows(t, upload("model"))
		gate.Denies(t, upload("tools[0][name]"), http.StatusBadRequest, "ambiguous_body")
		gate.Allows(t, request{Path: "/token", Header: contentType("application/x-www-form-urlencoded"), Body: "grant_type=refresh_token"})
	})
}

func compressed(encoding, text string) request {
	var body strings.Builder // takes every write
	var writer io.WriteCloser = gzip.NewWriter(&body)
	if encoding == "zstd" {
		writer, _ = zstd.NewWriter(&body)
	}
	_, _ = io.WriteString(writer, text)
	_ = writer.Close()
	return request{Header: http.Header{"Content-Encoding": {encoding}}, Body: body.String()}
}

func TestCompressedBodies(t *testing.T) {
	t.Parallel()
	shipped := weatherGate(t)
	raw := weatherGate(t, rawHeaders)
	text := weatherGate(t, textBody)
	for _, encoding := range []string{"gzip", "zstd"} {
		t.Run(encoding, func(t *testing.T) {
			form := func(tool string) request { return compressed(encoding, offerOfSize(100_000, tool)) }
			judges(t, shipped, form)
			judges(t, raw, form)
			// Envoy replaces bytes that are not UTF-8 in a text body.
			text.Denies(t, form(declared), http.StatusUnsupportedMediaType, "unsupported_body", "pack_as_bytes")
			shipped.Denies(t, compressed(encoding, offerOfSize(maxBody+1, declared)), http.StatusRequestEntityTooLarge, "too_large")
		})
	}
	t.Run("other encodings", func(t *testing.T) {
		for _, encodings := range [][]string{{"br"}, {"identity", "br"}} {
			sent := request{Header: http.Header{"Content-Encoding": encodings}, Body: offer(declared)}
			shipped.Denies(t, sent, http.StatusUnsupportedMediaType, "unsupported_body", "br")
			raw.Denies(t, sent, http.StatusUnsupportedMediaType, "unsupported_body", "br")
		}
	})
}
