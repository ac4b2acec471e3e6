package admin

import (
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"toolgate.example/toolgate/internal/approvals"
	"toolgate.example/toolgate/policy/decision"
)

var attemptStates = []decision.State{decision.StateUnknown, decision.StateInFlight}

type attemptCard struct {
	decision.Attempt
	card
	TypedReason string
}

func (v *view) addAttempt(desk *approvals.Desk, attempt decision.Attempt) {
	v.Attempts = append(v.Attempts, attemptCard{Attempt: attempt, card: newCard(desk, v, attempt.Subject)})
}

func listEffects(desk *approvals.Desk, r *http.Request, v *view) error {
	filter := queueFilter(v.Query, attemptStates)
	listing, err := desk.ListAttempts(r.Context(), filter)
	if err != nil {
		return err
	}
	v.Queue = newQueue(filter, listing, attemptStates)
	for _, attempt := range listing.Items {
		v.addAttempt(desk, attempt)
	}
	return nil
}

func showEffect(desk *approvals.Desk, r *http.Request, v *view) error {
	attempt, err := desk.Attempt(r.Context(), r.PathValue("id"))
	if err != nil {
		v.offerStory(r, err)
		return err
	}
	v.addAttempt(desk, attempt)
	return nil
}

func resolveForm(desk *approvals.Desk, r *http.Request, v *view) error {
	err := resolveAsTyped(desk, r)
	if err == nil {
		return nil
	}
	v.OnCard = showEffect(desk, r, v) == nil
	if v.OnCard {
		v.Attempts[0].Problem = refusalOf(err).Message
		v.Attempts[0].TypedReason = r.PostForm.Get("reason")
	}
	return err
}

func resolveAsTyped(desk *approvals.Desk, r *http.Request) error {
	result := TrimJSON([]byte(r.PostForm.Get("result")))
	if len(result) > 0 && !jsontext.Value(result).IsValid() {
		return refuse(http.StatusBadRequest, "the result is not valid JSON; mend it, or leave it empty")
	}
	effect := decision.Effect(r.PostForm.Get("effect"))
	_, err := desk.ResolveIdempotent(r.Context(), r.PathValue("id"), effect, result, r.PostForm.Get("reason"))
	return err
}
