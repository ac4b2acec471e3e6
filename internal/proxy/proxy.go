package proxy

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"net/http"
	"time"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// The defaults of [Config].
const (
	DefaultClientTimeout   = 30 * time.Second
	DefaultUpstreamTimeout = 15 * time.Minute
)

// Config says where requests go, and whose they may be.
type Config struct {
	Upstreams []Upstream
	// Caller, if set, is the caller of every request.
	Caller *tool.Caller
	// OwnTools says that the clients are agents that run their own tools.
	OwnTools bool
	// AllowedHosts are patterns for the names that Host and Origin may have, beside loopback.
	AllowedHosts []string
	// Authorities verify the upstreams. If nil, the system's do.
	Authorities *x509.CertPool
	// ClientTimeout is how long a client may stall while it sends or reads a body.
	ClientTimeout time.Duration
	// UpstreamTimeout is how long an upstream may be silent, before or within its response.
	UpstreamTimeout time.Duration
}

// A Handler is the proxy. It must get requests as they came, and not through a mux.
type Handler struct {
	engine     *engine.Engine
	config     Config
	hosts      allowedHosts
	transports transports

	draining   context.Context // ends at Drain
	beginDrain context.CancelFunc
}

// New makes a proxy.
func New(e *engine.Engine, config Config) *Handler {
	config.ClientTimeout = cmp.Or(config.ClientTimeout, DefaultClientTimeout)
	config.UpstreamTimeout = cmp.Or(config.UpstreamTimeout, DefaultUpstreamTimeout)
	h := &Handler{
		engine:     e,
		config:     config,
		hosts:      newAllowedHosts(config.AllowedHosts),
		transports: newTransports(config.Authorities),
	}
	h.draining, h.beginDrain = context.WithCancel(context.Background())
	return h
}

// Drain ends each stream that only listens, now or later. Such a stream never
// ends by itself, so a graceful stop would wait for it in vain.
func (h *Handler) Drain() {
	h.beginDrain()
	h.transports.closeIdle()
}

// ServeHTTP checks a request, and forwards it if it is allowed.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	client := newClient(w, h.config.ClientTimeout)
	defer client.finish()
	body := newUpload(r, client, h.engine)
	defer body.release()

	request := h.requestOf(r)
	to, err := h.route(r, request.Path)
	if err != nil {
		body.discard()
		client.reply(h.answerUnrouted(r.Context(), request, err))
		return
	}
	if err := h.receive(r.Context(), request, body); err != nil {
		body.closeIfUnread()
		client.hangUp(err)
		return
	}
	answer := h.engine.Check(r.Context(), request)
	// The answer can take minutes, and only the upload's memory is reserved.
	request.Body = nil
	answer.Calls = nil
	if !answer.Allowed() {
		body.discard()
		client.reply(answer.Reply)
		return
	}
	x := &exchange{handler: h, client: client, upload: body, request: request, answer: &answer, to: to}
	x.forward(r)
}

// requestOf is the request without its body. Hop-by-hop headers are left out
// already, so that the engine judges the headers that the upstream gets.
func (h *Handler) requestOf(r *http.Request) *engine.Request {
	return &engine.Request{
		Method:    r.Method,
		Host:      r.Host,
		Path:      targetOf(r),
		Header:    endToEndHeader(r),
		Transport: engine.Transport{Edits: true, AnyHost: true, OwnTools: h.config.OwnTools},
		Peer:      peerOf(r.TLS),
		Caller:    h.config.Caller,
	}
}

// route says where a request goes, or why it goes nowhere.
func (h *Handler) route(r *http.Request, target string) (destination, error) {
	if r.Method == http.MethodConnect {
		return destination{}, tool.Errorf(decision.UnsupportedBody, "toolgate opens no CONNECT tunnels; give the client its address as the base URL, not as a proxy")
	}
	if err := h.hosts.check(r); err != nil {
		return destination{}, err
	}
	return resolve(h.config.Upstreams, target)
}

// answerUnrouted refuses a request that goes nowhere, unless it is for OAuth
// metadata, whose path lies outside its server's prefix.
func (h *Handler) answerUnrouted(ctx context.Context, request *engine.Request, cause error) *decision.Reply {
	if errors.Is(cause, errNoUpstream) {
		if metadata := h.engine.OwnMetadata(request); metadata != nil {
			return metadata
		}
	}
	return h.engine.Reject(ctx, request, cause)
}

// receive gives the request its body, or says why it has none.
func (h *Handler) receive(ctx context.Context, request *engine.Request, body *upload) (err error) {
	if body.isComplete() {
		return nil
	}
	request.Delivery = httpbody.Withheld
	if h.engine.SkipsBody(request) {
		return nil
	}
	request.Delivery, err = body.buffer(ctx)
	if request.Delivery == httpbody.Exact {
		request.Body = body.buffered
	}
	return err
}
