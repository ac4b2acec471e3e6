package history

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"toolgate.example/toolgate/policy/decision"
)

// StageGap is the stage of a row that stands for rows which were lost.
const StageGap decision.Stage = "gap"

// A Row is one item of the history, with the fields that find and count it.
type Row struct {
	Time       time.Time
	ID         string // of the decision
	ApprovalID string
	Links      []string // the ids of other decisions in its story
	Pack       string   // the name, without a version
	Caller     string
	Tools      []string
	Askers     Askers // of its approval, if it has one
	Stage      decision.Stage
	Verdict    decision.Verdict
	Code       decision.Code
	// Rules are those that refused, and ShadowRules those that would have.
	Rules, ShadowRules []string
	ShadowVerdict      decision.Verdict
	// Shares are what the row counts for, if that is not one decision with its verdict.
	Shares []Share
	// IsBatched marks a row that no ledger's transaction wrote. Those are pruned first.
	IsBatched bool
	// Item is a line of the decision log, with arguments and reason where they apply.
	Item json.RawMessage

	serial int64 // orders the rows of one instant
}

// ids returns all that the row can be found under.
func (r *Row) ids() []string {
	ids := append([]string{r.ID, r.ApprovalID}, r.Links...)
	return slices.DeleteFunc(ids, func(id string) bool { return id == "" })
}

// Askers are what asked for an approval, and so say who may read it.
type Askers struct {
	Tools []string
	Rules bool // some rule with action: ask
	// Entries say who could answer at the time, in a form that the [Guard] reads. Only an approval has them.
	Entries string
}

// A Guard reports whether a person may answer what these ask in a pack. A nil Guard allows all.
type Guard func(pack string, askers Askers) bool

// shows goes by the row's approval, which may be for others than the approvers of its tools.
func (g Guard) shows(r *Row) bool {
	if !r.Askers.Rules && len(r.Askers.Tools) == 0 {
		return g.allows(r.Pack, r.Tools)
	}
	return g == nil || g(r.Pack, r.Askers)
}

// allows reports whether the person approves each of the tools. No tool is asked about as "".
func (g Guard) allows(pack string, tools []string) bool {
	if len(tools) == 0 {
		tools = []string{""}
	}
	return g == nil || g(pack, Askers{Tools: tools})
}

// A Reader answers questions about the history.
type Reader interface {
	// Page returns the newest rows that match.
	Page(ctx context.Context, filter Filter) (Page, error)
	// Story returns, oldest first, the rows that have this decision's or
	// approval's id, and those linked to them. It is empty for an unknown id.
	Story(ctx context.Context, id string, maySee Guard) ([]Row, error)
	// Overview counts the rows of a period.
	Overview(ctx context.Context, period Period) (Overview, error)
}

// A Log is a history in one place. It is safe for concurrent use.
type Log interface {
	Reader
	// Append adds all of the rows, or none.
	Append(ctx context.Context, rows []Row) error
	// Deliver is Append for a [Writer]. It adds a batch once, however often that is sent.
	Deliver(ctx context.Context, batch Batch) error
	// Maintain takes one short step of indexing and pruning, and reports whether more is due.
	Maintain(ctx context.Context, now time.Time, limits Limits) (bool, error)
}

// Limits say how much is kept. Zero stands for the default.
type Limits struct {
	Keep time.Duration
	Max  int64 // in bytes
}

// The default limits.
const (
	DefaultKeep = 90 * 24 * time.Hour
	DefaultMax  = 1 << 30
)

var (
	// ErrNotKept is the answer of [None].
	ErrNotKept = errors.New("no history is kept, since Valkey cannot hold one: start toolgate with --history FILE or --history postgres://URL")
	// ErrCursor means that a filter's cursor is not one that a page gave.
	ErrCursor = errors.New("the cursor is not one that the history gave: start again from the first page")
)

// None is the reader where no history is kept. Each of its answers is an [ErrNotKept].
type None struct {
	Cause error // if it is another than Valkey
}

func (n None) Error() string { return cmp.Or(n.Cause, ErrNotKept).Error() }

// Is makes it an [ErrNotKept].
func (None) Is(target error) bool { return target == ErrNotKept }

// Page implements [Reader].
func (n None) Page(context.Context, Filter) (Page, error) { return Page{}, n }

// Story implements [Reader].
func (n None) Story(context.Context, string, Guard) ([]Row, error) { return nil, n }

// Overview implements [Reader].
func (n None) Overview(context.Context, Period) (Overview, error) { return Overview{}, n }
