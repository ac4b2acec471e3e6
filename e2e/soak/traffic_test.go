package soak_test

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

const (
	visitEvery = 40 * time.Millisecond
	maxVisits  = 256
)

type kind struct {
	name   string
	weight int
	do     func(visit)
}

var kinds = []kind{
	{"allowed offer", 10, func(v visit) { v.allowedOffer(0) }},
	{"large allowed offer", 2, func(v visit) { v.allowedOffer(v.large()) }},
	{"undeclared offer", 3, func(v visit) { v.forcedOffer(0) }},
	{"large undeclared offer", 1, func(v visit) { v.forcedOffer(v.large()) }},
	{"undeclared offer that cannot be edited", 2, func(v visit) { v.forbidden(v.offer(0, "shell", "").by(notEditingHTTP), "undeclared_tool") }},
	{"offer with a tool removed", 4, visit.removedOffer},
	{"prompt with a secret", 3, func(v visit) { v.redactedPrompt(0) }},
	{"large prompt with a secret", 1, func(v visit) { v.redactedPrompt(v.large()) }},
	{"prompt with a secret that cannot be edited", 1, visit.uneditablePrompt},
	{"result with a secret", 3, visit.redactedResult},
	{"argument with a secret", 1, visit.secretArgument},
	{"offer that the validator rejects", 3, func(v visit) { v.forbidden(v.offer(0, "sql", harmful), "semantic_rejected") }},
	{"allowed call in a stream", 6, func(v visit) { v.allowedProposal(proposal{"sql", harmless, 0, true}) }},
	{"large allowed call in a stream", 1, func(v visit) { v.allowedProposal(proposal{"sql", harmless, v.large(), true}) }},
	{"allowed call in a response", 2, func(v visit) { v.allowedProposal(proposal{"sql", harmless, 0, false}) }},
	{"blocked call in a stream", 3, func(v visit) { v.blockedProposal(proposal{"sql", harmful, 0, true}) }},
	{"undeclared call in a stream", 2, func(v visit) { v.blockedProposal(proposal{"shell", harmless, 0, true}) }},
	{"blocked call in a response", 2, func(v visit) { v.blockedProposal(proposal{"sql", harmful, 0, false}) }},
	{"call with a key, retried", 8, visit.retriedPayment},
	{"copies of a call at once", 3, visit.copiedPayment},
	{"call whose handler breaks", 1, visit.brokenPayment},
	{"approved call", 3, visit.approvedRefund},
	{"denied call", 1, visit.deniedRefund},
	{"call under a budget", 4, visit.budgetedText},
	{"invalid token", 4, visit.invalidToken},
	{"token without the scope", 1, visit.missingScope},
	{"hang-up on a large offer", 1, func(v visit) { v.abandon(v.offer(v.large(), "sql", ""), 50*time.Millisecond) }},
	{"hang-up while a large call is held", 1, visit.abandonedProposal},
	{"hang-up on a call", 2, visit.abandonedPayment},
	{"stdio: call with a key, retried", 7, onStdio(visit.retriedPayment)},
	{"stdio: copies of a call at once", 3, onStdio(visit.copiedPayment)},
	{"stdio: undeclared call", 2, onStdio(func(v visit) { v.forbidden(v.call(v.caller(), "shell", "", 0), "undeclared_tool") })},
	{"stdio: result with a secret", 8, onStdio(visit.redactedResult)},
	{"stdio: argument with a secret", 1, onStdio(visit.secretArgument)},
}

func trafficEvent(kind string) string { return "traffic: " + kind }

// sendTraffic starts visits at a steady rate, so that a stall holds up only
// those that it touches. A visit's choices follow from the seed and its number.
func (s *soak) sendTraffic(ctx context.Context) {
	var deck []kind
	for _, k := range kinds {
		for range k.weight {
			deck = append(deck, k)
		}
	}
	var visits sync.WaitGroup
	defer visits.Wait()
	places := make(chan struct{}, maxVisits)
	tick := time.Tick(visitEvery)
	for number := uint64(1); ctx.Err() == nil; number++ {
		<-tick
		places <- struct{}{}
		visits.Go(func() {
			defer func() { <-places }()
			random := rand.New(rand.NewPCG(*seed, number))
			k := deck[random.IntN(len(deck))]
			k.do(visit{s, random, number, k.name, anyHTTP})
		})
	}
}
