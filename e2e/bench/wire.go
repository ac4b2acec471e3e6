package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

// message is encoded protobuf. The few fields of ext_authz that are needed go
// by number, which keeps Envoy's API out of this module.
type message []byte

func field(number protowire.Number, content ...message) message {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(content...))
}

// checkRequest is what Envoy would ask. With text it fills body, else raw_body.
func (r request) checkRequest(text bool) message {
	host := cmp.Or(r.host, "llm.example.test")
	headers := [][2]string{
		{":authority", host}, {":method", "POST"}, {":path", r.path}, {":scheme", "http"},
		{"accept", "application/json"}, {"accept-encoding", "gzip"}, {"user-agent", "bench"},
		{"content-type", "application/json"}, {"content-length", strconv.Itoa(len(r.body))},
		{"x-envoy-auth-partial-body", "false"}, {"x-forwarded-proto", "http"},
		{"x-request-id", "00000000-0000-4000-8000-000000000001"},
	}
	if r.token != "" {
		headers = append(headers, [2]string{"authorization", "Bearer " + r.token})
	}
	http := slices.Concat(field(2, message("POST")), field(4, message(r.path)), field(5, message(host)), field(6, message("http")))
	for _, header := range headers {
		http = append(http, field(3, field(1, message(header[0])), field(2, message(header[1])))...)
	}
	http = protowire.AppendVarint(protowire.AppendTag(http, 9, protowire.VarintType), uint64(len(r.body))) // size
	body := field(12, r.body)
	if text {
		body = field(11, r.body)
	}
	attributes := field(4, field(2, http, body)) // request.http
	if r.pack != "" {
		attributes = append(attributes, field(10, field(1, message("pack")), field(2, message(r.pack)))...) // context_extensions
	}
	return field(1, attributes)
}

// allows reports whether a CheckResponse has a status whose code is absent, which is OK.
func (m message) allows() bool {
	value, hasStatus := m.find(1)
	status, _ := protowire.ConsumeBytes(value)
	_, hasCode := message(status).find(1)
	return hasStatus && !hasCode
}

// find returns what follows a field's tag.
func (m message) find(want protowire.Number) (message, bool) {
	for len(m) > 0 {
		number, _, size := protowire.ConsumeField(m)
		if size < 0 {
			break
		}
		if number == want {
			return m[protowire.SizeTag(number):size], true
		}
		m = m[size:]
	}
	return nil, false
}

// codec passes messages through, so that the driver spends nothing on encoding.
type codec struct{}

func (codec) Name() string { return "proto" }

func (codec) Marshal(v any) ([]byte, error) {
	if m, ok := v.(message); ok {
		return m, nil
	}
	return nil, fmt.Errorf("cannot send a %T", v)
}

func (codec) Unmarshal(data []byte, v any) error {
	if m, ok := v.(*message); ok {
		*m = slices.Clone(data)
		return nil
	}
	return fmt.Errorf("cannot receive into a %T", v)
}
