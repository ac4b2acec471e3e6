package engine

import (
	"context"
	"log/slog"
	"slices"
	"sync"

	"toolgate.example/toolgate/internal/httpbody"
	"toolgate.example/toolgate/internal/pack"
	"toolgate.example/toolgate/internal/protocol"
	"toolgate.example/toolgate/internal/tool"
	"toolgate.example/toolgate/policy/decision"
)

const (
	conversationUnavailable = "the model's calls must be judged by the conversation in this request, and what judges the response will not have seen it; " +
		"use the built-in proxy, or Envoy's ext_proc without ext_authz"
	conversationOverloaded = "toolgate has no room to keep another conversation while its model answers; try again, or raise --max-in-flight"
	unseenTurn             = "a turn whose request was not seen"
)

// Conversation implements [tool.Conversant]. A request for embeddings or images has none.
func (c *check) Conversation() *tool.Conversation {
	isBulk := len(c.input.Tools) == 0 && protocol.PathReturnsBulk(c.target.Normal)
	if c.conversation == nil && !isBulk {
		c.conversation = protocol.ReadConversation(c.read, c.target.Normal)
		// Where nothing can be kept, a request is not refused for what may never happen.
		c.conversation.MayGrow = c.conversation.MayGrow && !c.transport.Tickets
	}
	return c.conversation
}

// A keptConversation is what the rules keep of a request while its model answers.
type keptConversation struct {
	pack   *pack.Pack // whose rules made the digests, and so can read them after a reload
	keeps  []tool.Keep
	memory httpbody.CappedReservation
	once   sync.Once
}

// release frees the digests. It accepts nil.
func (k *keptConversation) release() {
	if k == nil {
		return
	}
	k.once.Do(func() {
		k.keeps = nil
		k.memory.Release()
	})
}

// Release frees what is kept for the response, for a front end that may leave
// without ending its [Response]. It can be called more than once.
func (x *Exchange) Release() { x.kept.release() }

// keepConversation reserves memory for the digests of an allowed request, or refuses it in the name of the rules that need them.
func (e *Engine) keepConversation(ctx context.Context, c *check, j *judgement) {
	keeps := j.Needs.Keeps
	if len(keeps) == 0 || !j.passes() {
		return
	}
	canKeep := !c.transport.Tickets && c.transport.showsResponses()
	if !canKeep && len(c.input.Tools) == 0 {
		// A summary or a title brings no call. If one comes all the same, it is of an unseen turn.
		c.conversation = nil
		return
	}
	if !canKeep {
		j.Needs.Keeps = slices.DeleteFunc(keeps, func(keep tool.Keep) bool { return keep.Optional })
		if len(j.Needs.Keeps) < len(keeps) {
			c.conversation = nil // so that the turn counts as unseen
		}
		if len(j.Needs.Keeps) == 0 {
			return
		}
		refuseKeeps(c, j, decision.ResponseUnavailable, conversationUnavailable)
		if j.passes() {
			e.warnOfUnjudgedConversation()
		}
		return
	}
	if !readsProposals(c.pack, c.transport, &c.input.Message) {
		return
	}
	size := 0
	for _, keep := range keeps {
		size += keep.Digest.Size()
	}
	kept := &keptConversation{pack: c.pack, keeps: keeps, memory: e.responses.ReserveDigests()}
	if !kept.memory.Resize(ctx, size) {
		refuseKeeps(c, j, decision.Overloaded, conversationOverloaded)
		return
	}
	c.kept = kept
}

func refuseKeeps(c *check, j *judgement, code decision.Code, message string) {
	for _, keep := range j.Needs.Keeps {
		j.Report(keep.Source(code, "%s", message))
	}
	markShadow(&c.subject, j.Findings)
}

func (e *Engine) warnOfUnjudgedConversation() {
	if e.options.Offline {
		return
	}
	e.warnsOfConversation.Do(func() {
		slog.Warn("a rule in shadow cannot judge conversations here, and would refuse them if it were enforced", "cause", conversationUnavailable)
	})
}

// planConversation passes the digests on. A response to a request that showed
// no conversation, such as a poll, may bring calls of any turn.
func (x *Exchange) planConversation(c *check) {
	x.kept = c.kept
	x.UnseenTurn = x.Proposals && c.conversation == nil && c.pack.Chain().ReadsConversation()
}

// addConversation gives the rules that judge a model's calls what is known of their conversation.
func (r *Response) addConversation(in *tool.Input) {
	x := &r.exchange
	if x.kept != nil {
		in.Kept = x.kept.keeps
	}
	if x.UnseenTurn {
		in.UntrustedSince = unseenTurn
	} else if r.events != nil && r.events.reader != nil {
		in.UntrustedSince = r.events.reader.UntrustedSince()
	}
}
