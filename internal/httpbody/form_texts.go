package httpbody

import (
	"bytes"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// sniffLength is how much of a part is looked at for the NUL that marks it as binary.
const sniffLength = 8000

// VisitForm gives visit each field and text file of a body that [JSON] has passed as a form.
// It stops when visit returns false.
func VisitForm(header http.Header, body []byte, options JSONOptions, visit func(name, text string) bool) error {
	body, err := Decompress(header["Content-Encoding"], body, options.Limit, options.Workspace)
	contentType := strings.Join(header["Content-Type"], ",")
	if err != nil || len(body) == 0 || !isForm(contentType) {
		return err
	}
	if !options.Workspace.Grow(len(body)) {
		return tool.ErrOverloaded
	}
	if mediaType(contentType) != urlEncoded {
		return visitParts(contentType, body, visit)
	}
	for field := range strings.SplitSeq(string(body), "&") {
		name, text, _ := strings.Cut(field, "=")
		if !visit("", unescape(name)) || !visit(unescape(name), unescape(text)) {
			break
		}
	}
	return nil
}

func visitParts(contentType string, body []byte, visit func(name, text string) bool) error {
	_, parameters, _ := mime.ParseMediaType(contentType) // checkMultipart has passed it
	parts := multipart.NewReader(bytes.NewReader(body), parameters["boundary"])
	for {
		part, err := parts.NextPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a form that was cut short
			return nil
		}
		var text strings.Builder
		if err == nil {
			_, err = io.Copy(&text, io.LimitReader(part, int64(len(body))))
		}
		if err != nil { // its text may quote the body, so it is left out
			return tool.Errorf(decision.MalformedBody, "a part of the multipart body cannot be decoded")
		}
		isBinary := part.FileName() != "" && strings.Contains(text.String()[:min(text.Len(), sniffLength)], "\x00")
		if !isBinary && !visit(part.FormName(), text.String()) {
			return nil
		}
	}
}
