package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/http"
	"sync"

	"toolgate.example/toolgate/internal/audit"
	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

// A check is one request, as far as it could be routed, read and identified.
type check struct {
	subject
	request *Request
	route   pack.Route
	read    *protocol.Request  // as the client sent it
	readers []*protocol.Reader // of what edits have made of it

	conversation *tool.Conversation // nil until a rule asks for it
	kept         *keptConversation

	workspace httpbody.Workspace
	event     audit.Event
}

// checks are pooled: they are most of what a small request would allocate.
var checks = sync.Pool{New: func() any { return new(check) }}

func (c *check) release() {
	for _, reader := range c.readers {
		reader.Release()
	}
	c.workspace.Release()
	*c = check{}
	checks.Put(c)
}

// Check decides on a request. It has no error to return: whatever goes wrong
// is a block with a code. It stops waiting for others before the deadline of ctx.
func (e *Engine) Check(ctx context.Context, request *Request) Answer {
	reader := protocol.NewReader()
	defer reader.Release()
	c, _ := checks.Get().(*check)
	defer c.release()

	e.prepare(ctx, c, request, reader)
	judged := e.evaluate(ctx, &c.subject)
	e.keepConversation(ctx, c, &judged)
	answer := e.answer(ctx, c, &judged)
	e.auditRequest(ctx, c, &answer, &judged)
	return answer
}

// prepare routes a request, reads it and identifies its caller. What fails is
// left in the check, for evaluate to refuse.
func (e *Engine) prepare(ctx context.Context, c *check, request *Request, reader *protocol.Reader) {
	c.check = c
	c.request = request
	c.read = &noRequest
	c.workspace = httpbody.NewWorkspace(ctx, e.decoding.Reserve())
	c.id = rand.Text()
	c.input.Stage = decision.StageOffer
	c.input.Now = e.options.Now()
	defer func() {
		if recover() != nil {
			c.unread = false
			c.readErr = panicError(c.id)
		}
	}()

	c.target = pack.NewTarget(request.Host, request.Path)
	c.route = e.route(&c.subject, request)
	if c.route.Unrouted != "" {
		e.dropShadowRoute(c)
	}
	source := e.source(c)
	if c.unread {
		c.read = reader.Skip(&source)
		return
	}
	// Even with no pack, the body says how to address the denial.
	c.read, c.readErr = e.readRequest(ctx, c, reader, &source)
	c.describe()
	if c.pack != nil {
		c.input.Caller, c.identityErr = identify(ctx, c.pack, request, c.needsNoIdentity(), c.input.Now)
	}
	e.joinSession(c)
	if c.pack != nil && c.pack.Chain().HasEdits() && c.canEdit() {
		c.editor = c.bodyEditor(source, c.read)
	}
	if c.pack != nil && c.pack.Chain().Redacts() {
		c.prepareRedaction(source)
	}
}

// noRequest stands for a request until it is read.
var noRequest protocol.Request

// route chooses the pack for a request, and the route within it.
func (e *Engine) route(s *subject, request *Request) pack.Route {
	s.transport = request.Transport
	s.input.OwnTools = request.Transport.OwnTools
	s.onHold = request.OnHold
	s.pack, s.packErr = choosePack(e.inForce(), request, &s.target)
	if s.pack == nil {
		return pack.Route{}
	}
	route := pack.Route{API: pack.Call}
	if !request.Transport.Dispatch {
		route = s.pack.Route(&s.target, request.isPreflight())
	}
	if baseline := s.pack.Baseline(); baseline != nil {
		s.baselineTokenHeader = baseline.TokenHeader()
	}
	s.pack = s.pack.Layer(route.Layer)
	s.shadow = s.pack.Shadow()
	s.unread = !s.pack.Enabled() || route.API == pack.None
	if route.IsCall() {
		s.routeMethod = cmp.Or(request.Method, http.MethodPost)
		s.input.RoutePath = s.target.Sent
	}
	return route
}

func (e *Engine) source(c *check) protocol.Source {
	source := protocol.Source{
		Method:     c.request.Method,
		Path:       c.target.Literal,
		NormalPath: c.target.Normal,
		Query:      c.target.Query,
		Header:     c.request.Header,
		Body:       c.request.Body,
		Limit:      e.options.MaxBody,
		Workspace:  &c.workspace,
	}
	switch c.route.API {
	case pack.REST:
		source.Shape = protocol.Arguments
		source.Tool = c.route.Tool
	case pack.Call:
		source.Shape = protocol.OneCall
	default:
	}
	return source
}

func (e *Engine) readRequest(ctx context.Context, c *check, reader *protocol.Reader, source *protocol.Source) (*protocol.Request, error) {
	if err := cmp.Or(c.request.checkInspectable(c.target.Sent, source.Limit), c.checkRoute(), checkNotCancelled(ctx)); err != nil {
		return reader.Skip(source), err
	}
	read, err := reader.Read(source)
	if err == nil && c.pack != nil && readsProposals(c.pack, c.transport, &read.Message) {
		err = read.AliasErr
	}
	if err == nil && c.pack != nil && c.pack.StandsIn() {
		err = checkStandInName(read.Tools)
	}
	return read, err
}

// checkNotCancelled stops the work on a check that the proxy has cancelled, as it may after a long wait for memory.
func checkNotCancelled(ctx context.Context) error {
	if ctx.Err() != nil {
		return tool.Errorf(decision.Overloaded, "the check was given up before it was done; try again, or raise the proxy's timeout")
	}
	return nil
}

// checkRoute refuses a request that the pack's routes cannot vouch for.
func (c *check) checkRoute() error {
	pathIsUnknown := c.transport.HidesResponses && c.request.Path == ""
	if pathIsUnknown && c.pack != nil && c.pack.HasRoutes() {
		return tool.Errorf(decision.BodyUnavailable, "the pack has routes, and the proxy did not say which path is asked for; send X-Forwarded-Uri")
	}
	if isProbe(c.request) && c.route.IsCall() {
		return tool.Errorf(decision.UnsupportedBody, "a probe with a body is not passed on to a route of calls, whose handler could run it")
	}
	return c.route.Err
}

// describe gives the rules what was read, and says what they will see of the response.
func (c *check) describe() {
	in := &c.input
	in.Message = c.read.Message
	c.client = &c.read.Client
	if c.route.IsCall() || len(in.Calls) > 0 {
		in.Stage = decision.StageCall
	}
	asksModel := in.Stage == decision.StageOffer && len(c.read.Client.Requests) == 0
	if asksModel && in.Prompts && in.Body.Present() {
		in.Conversant = c
	}
	in.SeesProposals = c.transport.showsResponses() && asksModel && !c.read.StoresTools
	in.ResultUnavailable = c.read.ResultUnavailable
	if c.transport.HidesResponses {
		in.ResultUnavailable = "forward-auth shows no responses; use ext_authz with ext_proc, or the dispatch API"
	}
}

// needsNoIdentity covers a browser's preflight and OAuth discovery, which come before any token.
func (c *check) needsNoIdentity() bool {
	if len(c.request.Body) > 0 || c.route.IsCall() {
		return false
	}
	return c.request.isPreflight() || (c.request.Method == http.MethodGet && c.target.IsWellKnown())
}
