package proxy

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"syscall"

	"toolgate.example/toolgate/internal/engine"
	"toolgate.example/toolgate/internal/tool"
)

var (
	// errRelayed tells ReverseProxy that the response has been sent.
	errRelayed = errors.New("the response was relayed")
	errSilent  = errors.New("the upstream was silent for too long")
)

// An exchange is an allowed request on its way to the upstream and back.
type exchange struct {
	handler *Handler
	client  *client
	upload  *upload
	request *engine.Request
	answer  *engine.Answer
	to      destination

	ctx     context.Context         // the client's
	cancel  context.CancelCauseFunc // ends the request to the upstream
	cause   func() error            // why that was ended, if it was
	silence watchdog                // runs while the upstream is waited for
	attempt attempt
	judge   *engine.Response
}

// forward sends the request, and answers the client.
func (x *exchange) forward(r *http.Request) {
	x.ctx = r.Context()
	ctx, cancel := context.WithCancelCause(x.ctx)
	defer cancel(nil)
	x.cancel = cancel
	x.cause = func() error { return context.Cause(ctx) }
	x.silence = watchdog{timeout: x.handler.config.UpstreamTimeout, act: func() { cancel(errSilent) }}
	x.silence.start()
	defer x.silence.close()
	x.upload.source.progress = x.silence.start
	x.judge = x.handler.engine.Respond(x.answer.Exchange)
	defer x.judge.Abort(context.WithoutCancel(x.ctx)) // does nothing after a whole response

	prepareForUpstream(x.request, x.answer)
	if x.answer.Body != nil && !x.upload.replace(ctx, x.answer.Body) {
		x.fail(tool.ErrOverloaded)
		return
	}
	x.answer.Body = nil // the upload frees it once it is sent
	in := r.WithContext(x.attempt.follow(ctx, cancel, x.upload.sent))
	in.Header = x.request.Header
	proxy := httputil.ReverseProxy{
		Transport:      x.handler.transports.to(x.to.upstream),
		Rewrite:        x.rewrite,
		ModifyResponse: x.respond,
		ErrorHandler:   func(_ http.ResponseWriter, _ *http.Request, err error) { x.fail(err) },
	}
	proxy.ServeHTTP(x.client.w, in)
}

func (x *exchange) rewrite(r *httputil.ProxyRequest) {
	out := r.Out
	out.URL = x.to.url
	out.Host = ""
	out.Body = x.upload.body()
	out.ContentLength = x.upload.length
	out.TransferEncoding = nil
	out.Trailer = nil // no rule has seen them
}

// respond leaves only a tunnel to ReverseProxy, whose copy could not send
// anything while the upstream is quiet.
func (x *exchange) respond(response *http.Response) error {
	removeOwn(response.Header)
	setAll(response.Header, x.answer.ClientHeaders())
	if response.StatusCode == http.StatusSwitchingProtocols {
		x.silence.stop()
		x.client.hijacked = true
		return nil
	}
	if location := response.Header.Get("Location"); location != "" {
		response.Header.Set("Location", x.to.relocate(location))
	}
	if err := newRelay(x, response).run(); err != nil {
		return err
	}
	return errRelayed
}

// fail answers for an upstream that gave no whole response, of which nothing has left.
func (x *exchange) fail(err error) {
	if errors.Is(err, errRelayed) {
		return
	}
	if cause := x.cause(); cause != nil {
		err = cause
	}
	outage := outageOf(err, x.attempt.connected.Load())
	reply := x.judge.ReplyToOutage(context.WithoutCancel(x.ctx), x.answer, outage)
	x.upload.closeIfUnread()
	if uploadErr := x.upload.source.err(); uploadErr != nil {
		x.client.hangUp(uploadErr)
		return
	}
	x.logOutage(err)
	x.client.reply(reply)
}

// logOutage gives the operator the address and the cause, which the caller is not told.
func (x *exchange) logOutage(err error) {
	if x.ctx.Err() == nil {
		slog.Error("the upstream failed", "decision_id", x.answer.ID, "upstream", x.to.url.Host, "error", err)
	}
}

func outageOf(err error, connected bool) engine.Outage {
	switch {
	case errors.Is(err, tool.ErrOverloaded):
		return engine.Outage{Status: http.StatusServiceUnavailable, Unreached: true, Message: err.Error()}
	case !connected:
		message := "the upstream cannot be reached (" + whyUnreached(err) + "), so the request was not sent; try again, or check --upstream"
		return engine.Outage{Status: http.StatusBadGateway, Unreached: true, Message: message}
	case errors.Is(err, errSilent):
		message := "the upstream was silent for longer than --upstream-timeout, and may have acted on the request"
		return engine.Outage{Status: http.StatusGatewayTimeout, Message: message}
	default:
		message := "the upstream broke off before its answer was whole, and may have acted on the request"
		return engine.Outage{Status: http.StatusBadGateway, Message: message}
	}
}

func whyUnreached(err error) string {
	_, isName := errors.AsType[*net.DNSError](err)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case isName:
		return "its name is not found"
	case isCertificate:
		return "its certificate is not trusted, see --upstream-ca"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the connection is refused"
	default:
		return "no connection could be made"
	}
}
