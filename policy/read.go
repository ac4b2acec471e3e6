package policy

import (
	"net/http"
	"strings"

	"toolgate.example/toolgate/internal/dialect"
	"toolgate.example/toolgate/policy/decision"
)

func (c *check) read(reader *dialect.Reader) (*dialect.Request, *dialect.Fault) {
	if fault := c.outOfSight(); fault != nil {
		return &dialect.Request{}, fault
	}
	return reader.Read(c.target.literal, c.request.Header, c.request.Body, c.engine.options.MaxBody)
}

// outOfSight refuses a request that will bring the upstream more than toolgate has seen.
func (c *check) outOfSight() *dialect.Fault {
	request, limit := c.request, c.engine.options.MaxBody
	switch {
	case isUpgrade(request.Header):
		c.decision.Wire.Status = http.StatusUpgradeRequired // on which clients fall back to HTTP
		return dialect.Faultf(decision.UnsupportedBody, "a WebSocket or other upgrade cannot be inspected; use plain HTTP or, %s", dialect.PassUnread)
	case strings.EqualFold(request.Method, http.MethodConnect):
		return dialect.Faultf(decision.UnsupportedBody, "a CONNECT tunnel cannot be inspected; use plain HTTP or, %s", dialect.PassUnread)
	case request.Delivery == BodyWithheld:
		return dialect.Faultf(decision.BodyUnavailable, "the proxy did not pass on the request's body; set with_request_body (Envoy), "+
			"includeRequestBodyInCheck (Istio), bodyToExtAuth (Envoy Gateway) or forwardBody (Traefik). If there is no body, send Content-Length: 0")
	case request.Delivery == BodyPartial:
		return dialect.Faultf(decision.TooLarge, "the proxy cut the body short; raise its max_request_bytes, and turn allow_partial_message off")
	case len(request.Body) > limit:
		return dialect.TooLong(limit)
	case request.Delivery == BodyAsText && len(request.Body) > 0 && dialect.Encoding(request.Header["Content-Encoding"]) != "":
		return dialect.Faultf(decision.UnsupportedBody, "the proxy passed a compressed body as text, which damages it; "+
			"set pack_as_bytes in the proxy, send it uncompressed or, %s", dialect.PassUnread)
	}
	return nil
}

// isUpgrade leaves out h2c, which Java's client offers on ordinary requests, and proxies decline.
func isUpgrade(header http.Header) bool {
	for _, protocol := range header["Upgrade"] {
		if !strings.EqualFold(protocol, "h2c") {
			return true
		}
	}
	return false
}
