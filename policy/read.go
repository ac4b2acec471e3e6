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
	header := c.request.Header
	body := c.request.Body
	limit := c.engine.options.MaxBody
	switch {
	case c.route == nil:
		return reader.Read(c.target.literal, header, body, limit)
	case c.target.query != "":
		return &dialect.Request{}, dialect.Faultf(decision.UnsupportedBody, "a call's arguments cannot be checked in a query string; send them as JSON")
	case c.route.api == apiCall:
		return reader.ReadCall(header, body, limit)
	}
	tool, fault := c.restTool()
	if fault != nil {
		return &dialect.Request{}, fault
	}
	return reader.ReadREST(tool, header, body, limit)
}

func (c *check) restTool() (string, *dialect.Fault) {
	tool, known := c.pack.chain.Spelling(c.tool)
	if !known {
		return tool, dialect.Faultf(decision.AmbiguousBody, "the tool in the path differs only in letter case from one that the pack names; spell it that way")
	}
	return tool, nil
}

// outOfSight refuses a request that will bring the upstream more than toolgate has seen.
func (c *check) outOfSight() *dialect.Fault {
	request := &c.request
	limit := c.engine.options.MaxBody
	switch {
	case isUpgrade(request.Header):
		c.decision.Wire.Status = http.StatusUpgradeRequired // on which clients fall back to HTTP
		return dialect.Faultf(decision.UnsupportedBody, "a WebSocket or other upgrade cannot be inspected; use plain HTTP or, %s", dialect.PassUnread)
	case strings.EqualFold(request.Method, http.MethodConnect):
		return dialect.Faultf(decision.UnsupportedBody, "a CONNECT tunnel cannot be inspected; use plain HTTP or, %s", dialect.PassUnread)
	case request.Delivery == BodyWithheld || (request.Delivery == BodyUnstated && c.looksToHaveBody()):
		return dialect.Faultf(decision.BodyUnavailable, "the proxy did not pass on the request's body; set with_request_body (Envoy), "+
			"includeRequestBodyInCheck (Istio), bodyToExtAuth (Envoy Gateway) or forwardBody (Traefik). If there is no body, send no content type")
	case request.Via == ViaForwardAuth && request.Path == "" && c.pack != nil && len(c.pack.routes) > 0:
		return dialect.Faultf(decision.BodyUnavailable, "the pack has routes, and the proxy did not say which path is asked for; send X-Forwarded-Uri")
	case request.Delivery == BodyPartial:
		return dialect.Faultf(decision.TooLarge, "the proxy cut the body short; raise its max_request_bytes, and turn allow_partial_message off")
	case request.Delivery == BodyShed:
		return dialect.Overloaded
	case len(request.Body) > limit || request.Delivery == BodyTooLong:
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
	return len(header["Sec-Websocket-Key"]) > 0 // forward-auth drops Upgrade itself
}

// looksToHaveBody has only the method and the content type to go by, since
// proxies drop transfer-encoding. Vendors' curl examples send a content type
// and no body to cancel a job.
func (c *check) looksToHaveBody() bool {
	switch header := c.request.Header; c.request.Method {
	case http.MethodPost, http.MethodPut, http.MethodPatch:
		cancels := strings.HasSuffix(c.target.sent, "/cancel") || strings.HasSuffix(c.target.sent, ":cancel")
		return (header.Get("Content-Type") != "" && !cancels) || header.Get("Transfer-Encoding") != ""
	default:
		return false
	}
}
