package soak_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	retryReplayed = "retries answered from the ledger"
	budgetRefused = "calls refused by a budget"
)

// call may run at most so often, together with all others of its account.
func (v visit) call(caller, tool, account string, mostRuns int) request {
	const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":{"key":"key-%[2]d","order":%[2]d}}}`
	return v.newRequest(caller, "/mcp", fmt.Sprintf(body, tool, v.number)).
		with(accountHeader, account).with(mostRunsHeader, strconv.Itoa(mostRuns))
}

func (v visit) payment() request {
	return v.call(v.caller(), "pay", fmt.Sprint("payment ", v.number), 1)
}

func (r request) hasReceipt(a answer) bool {
	return strings.Contains(a.body, receipt(r.header.Get(accountHeader), 1))
}

// repeat sends a payment until it has a receipt, and leaves it to be sent again at the end.
func (v visit) repeat(r request, acknowledged bool) {
	for try := range 3 {
		time.Sleep(time.Duration(try) * 500 * time.Millisecond)
		a := v.send(r)
		mayBeReplay := a.code() == "replay" || r.reach == stdioOnly // where nothing marks one
		if acknowledged && !a.isOutage() && (!mayBeReplay || !r.hasReceipt(a)) {
			v.fail(lostEntry, "%s: %v", r.header.Get(accountHeader), a)
		}
		if a.code() == "replay" {
			v.count(retryReplayed)
		}
		if r.hasReceipt(a) {
			acknowledged = true // toolgate withholds a result that it could not store
			break
		}
	}
	v.owed.add(debt{r, acknowledged, replayedAtEnd})
}

func (v visit) retriedPayment() {
	r := v.payment()
	_, served := v.ordinary(r, r.hasReceipt)
	v.repeat(r, served)
	if served {
		v.succeeded()
	}
}

// rush sends copies at once, and counts the visit if one was let through.
func (v visit) rush(r request) {
	var copies sync.WaitGroup
	for range 3 {
		copies.Go(func() {
			if v.send(r).code() == "allow" {
				v.succeeded()
			}
		})
	}
	copies.Wait()
}

func (v visit) copiedPayment() {
	r := v.payment()
	v.rush(r)
	v.repeat(r, false)
}

func (v visit) brokenPayment() {
	r := v.payment()
	v.send(r.with(breakHeader, []string{"reset", "500"}[v.IntN(2)]))
	if v.send(r).code() == "effect_unknown" {
		v.succeeded()
	}
	v.owed.add(debt{request: r})
}

func (v visit) abandonedPayment() {
	r := v.payment()
	v.abandon(r, 100*time.Millisecond)
	v.repeat(r, false)
}

// answeredRefund has no key, so its approval alone holds copies back.
func (v visit) answeredRefund(action string) (r request, acknowledged bool) {
	r = v.call(v.caller(), "refund", fmt.Sprint("refund ", v.number), 1)
	a, pending := v.ordinary(r.with(forbiddenHeader, "a call that nobody approved"), func(a answer) bool { return a.code() == "approval_required" })
	if !pending {
		return r, false
	}
	admin := []string{v.steady.admin, v.mortal.admin}[v.IntN(2)]
	url := fmt.Sprintf("http://%s/api/approvals/%s/%s", admin, a.header.Get("X-Toolgate-Approval-Id"), action)
	header := http.Header{"Authorization": {"Bearer " + adminToken}, "Content-Type": {"application/json"}}
	return r, exchange(v.t.Context(), http.MethodPost, url, header, "{}").status == http.StatusOK
}

func (v visit) approvedRefund() {
	switch r, approved := v.answeredRefund("approve"); {
	case approved && v.IntN(3) == 0:
		v.owed.add(debt{r, true, approvedAtEnd})
	case approved:
		v.rush(r)
		v.send(r)
	}
}

func (v visit) deniedRefund() {
	r, _ := v.answeredRefund("deny")
	v.forbidden(r, "approval_denied")
}

// budgetedText changes callers as the run goes on, so that faults meet budgets that are partly spent.
func (v visit) budgetedText() {
	caller := fmt.Sprint("texter-", v.number/200)
	a, _ := v.ordinary(v.call(caller, "text", "the budget of "+caller, budget), func(a answer) bool {
		return strings.Contains(a.body, "receipt") || a.code() == "budget_exceeded"
	})
	switch a.code() {
	case "allow":
		v.succeeded()
	case "budget_exceeded":
		v.count(budgetRefused)
	}
}
