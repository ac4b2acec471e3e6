package admin

import (
	"fmt"
	"net/http"

	"toolgate.example/toolgate/internal/approvals"
	"toolgate.example/toolgate/policy/decision"
)

var approvalStates = []decision.State{decision.StatePending, decision.StateApproved, decision.StateDenied, decision.StateSpent}

type approvalCard struct {
	decision.Approval
	card
	Asks bool // whether to withdraw an approval that came before this person's denial
}

func (v *view) addApproval(desk *approvals.Desk, approval decision.Approval) *approvalCard {
	v.Approvals = append(v.Approvals, approvalCard{Approval: approval, card: newCard(desk, v, approval.Subject)})
	return &v.Approvals[len(v.Approvals)-1]
}

func listApprovals(desk *approvals.Desk, r *http.Request, v *view) error {
	filter := queueFilter(v.Query, approvalStates)
	listing, err := desk.ListApprovals(r.Context(), filter)
	if err != nil {
		return err
	}
	v.Queue = newQueue(filter, listing, approvalStates)
	for _, approval := range listing.Items {
		v.addApproval(desk, approval)
	}
	return nil
}

func showApproval(desk *approvals.Desk, r *http.Request, v *view) error {
	approval, err := desk.Approval(r.Context(), r.PathValue("id"))
	if err != nil {
		v.offerStory(r, err)
		return err
	}
	v.addApproval(desk, approval)
	return nil
}

func answerForm(action string) pageFunc {
	return func(desk *approvals.Desk, r *http.Request, v *view) error {
		id := r.PathValue("id")
		_, err := desk.Answer(r.Context(), id, action, v.Typed)
		if err != nil {
			v.OnCard = v.addRefused(desk, r, id, action, err)
		}
		return err
	}
}

// addRefused shows an approval as it now stands, with why an answer to it was
// refused. It reports false if the approval cannot be shown.
func (v *view) addRefused(desk *approvals.Desk, r *http.Request, id, action string, err error) bool {
	refusal := refusalOf(err)
	if refusal.Status == http.StatusServiceUnavailable {
		return false
	}
	approval, err := desk.Approval(r.Context(), id)
	if err != nil {
		return false
	}
	c := v.addApproval(desk, approval)
	c.Typed = v.Typed
	c.Asks = refusal.Status == http.StatusConflict && action == decision.ActionDeny && approval.State == decision.StateApproved
	if !c.Asks {
		c.Problem = refusal.Message
	}
	return true
}

// answerSeveral answers the ticked calls, and shows what became of each.
func answerSeveral(desk *approvals.Desk, r *http.Request, v *view) error {
	action := r.PostForm.Get("action")
	done, isKnown := map[string]string{decision.ActionApprove: "Approved", decision.ActionDeny: "Denied"}[action]
	ids := r.PostForm["id"]
	if !isKnown || len(ids) == 0 {
		_ = listApprovals(desk, r, v) // the form's error is the one to show
		return refuse(http.StatusBadRequest, "tick the calls to answer, then press Approve selected or Deny selected")
	}
	outcomes, err := desk.AnswerAll(r.Context(), ids, action, v.Typed)
	if err != nil {
		return err
	}
	var refusals []*decision.Refusal
	for _, outcome := range outcomes {
		if outcome.Err == nil {
			v.addApproval(desk, outcome.Approval)
			continue
		}
		refusals = append(refusals, refusalOf(outcome.Err))
		v.addRefused(desk, r, outcome.ID, action, outcome.Err)
	}
	v.Back = v.Link()
	summary := fmt.Sprintf("%s %d of %d selected.", done, len(outcomes)-len(refusals), len(outcomes))
	if len(refusals) > 0 {
		return refuse(refusals[0].Status, "%s The first that was not: %s", summary, refusals[0].Message)
	}
	v.Done = summary
	return nil
}
