package dialect

import (
	"bytes"
	"net/http"
	"strings"

	"toolgate.example/toolgate/policy/decision"
)

// ReadREST reads a body that is nothing but the arguments of tool.
func (r *Reader) ReadREST(tool string, header http.Header, body []byte, limit int) (*Request, error) {
	r.budget = MaxArgumentValues
	r.jsonOnly = true
	r.addCall(r.call(tool, r.open(header, body, limit)), "")
	r.found.detachNames()
	return &r.found, r.fault
}

// ReadCall is [Reader.Read] for a body that is a call whatever it holds.
func (r *Reader) ReadCall(header http.Header, body []byte, limit int) (*Request, error) {
	r.jsonOnly = true
	r.Read("", header, body, limit)
	if len(r.found.Calls) == 0 {
		r.addCall(r.call("", value{}), "")
	}
	return &r.found, r.fault
}

// mayHoldFields reports whether a server could take arguments from the body as a form.
func mayHoldFields(contentType string, body []byte, isJSON bool) bool {
	labelled := isForm(contentType) || strings.HasPrefix(mediaType(contentType), "multipart/")
	return labelled && (!isJSON || bytes.ContainsRune(body, '='))
}

func formOnCallRoute() error {
	return Faultf(decision.UnsupportedBody, "a call's arguments cannot be checked in a form; send JSON, with content-type: application/json")
}
