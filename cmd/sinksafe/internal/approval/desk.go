// Package approval keeps the calls that wait for a person at a terminal. A gateway's [Desk] takes
// answers on a Unix socket, which no MCP client and no file tool can use, and [List] and [Send]
// are the other end. The gate's token for a call never leaves the gateway.
package approval

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sinksafe/sinksafe/gate"
)

// A Call waits for an answer.
type Call struct {
	ID       string        `json:"id"`
	Question gate.Question `json:"question"`
	Expires  time.Time     `json:"expires"`
}

// A Desk holds the calls that wait. It is safe for concurrent use.
type Desk struct {
	identify func(token string) (gate.Identity, error)
	logger   *slog.Logger
	closed   chan struct{}

	mu      sync.Mutex
	waiting map[string]waiter // by ID
}

type waiter struct {
	Call
	answer chan gate.Answer // has room for the one answer
	ruling ruling
}

// NewDesk returns a desk that has identify say who a person is, from the token that they give.
func NewDesk(identify func(token string) (gate.Identity, error), logger *slog.Logger) *Desk {
	return &Desk{identify: identify, logger: logger, closed: make(chan struct{}), waiting: map[string]waiter{}}
}

// Close ends the wait of every call, now and later, with no answer. It must be called once at most.
func (d *Desk) Close() { close(d.closed) }

// idLength gives 50 bits, which a person can still type.
const idLength = 10

// Wait returns a person's answer to a suspended call, or an error once that has expired or ctx has ended.
func (d *Desk) Wait(ctx context.Context, pending gate.Pending) (gate.Answer, error) {
	call := Call{ID: strings.ToLower(rand.Text()[:idLength]), Question: pending.Question, Expires: pending.Expires}
	answers := make(chan gate.Answer, 1)
	d.mu.Lock()
	d.waiting[call.ID] = waiter{call, answers, expectRuling(ctx)}
	d.mu.Unlock()
	d.logger.Info("a call waits; answer it with: sinksafe approve", "tool", call.Question.Tool, "principal", call.Question.Principal)

	ctx, cancel := context.WithDeadline(ctx, pending.Expires)
	defer cancel()
	select {
	case answer := <-answers:
		return answer, nil
	case <-ctx.Done():
	case <-d.closed:
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.waiting, call.ID)
	return gate.Answer{}, errors.New("nobody has answered")
}

// list returns the calls that a person may answer.
func (d *Desk) list(person gate.Identity) []Call {
	d.mu.Lock()
	defer d.mu.Unlock()
	var calls []Call
	for _, w := range d.waiting {
		if mayDecline(person, w.Question) {
			calls = append(calls, w.Call)
		}
	}
	slices.SortFunc(calls, byExpiry)
	return calls
}

func byExpiry(a, b Call) int { return a.Expires.Compare(b.Expires) }

// mayDecline holds for whoever may approve, and for the principal, who thereby takes the call back.
func mayDecline(person gate.Identity, q gate.Question) bool {
	return q.MayBeApprovedBy(person) || person.Principal == q.Principal
}

// ErrNotWaiting says that there is no call with an ID.
var ErrNotWaiting = errors.New("no such call waits; it has been answered, has expired, or its client has given up")

// deliver ends a call's wait, and returns an error unless the gate then does as the answer says.
func (d *Desk) deliver(id string, answer gate.Answer) error {
	w, err := d.take(id, answer)
	if err != nil {
		return err
	}
	w.answer <- answer
	return w.ruling.await(answer.Approved)
}

// take returns the call that an answer is for. An answer that the gate would not heed leaves it waiting.
func (d *Desk) take(id string, answer gate.Answer) (waiter, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	w, isWaiting := d.waiting[id]
	if !isWaiting || !mayDecline(answer.By, w.Question) {
		return waiter{}, ErrNotWaiting
	}
	if answer.Approved && !w.Question.MayBeApprovedBy(answer.By) {
		return waiter{}, fmt.Errorf("the call still waits, because it needs the approval of %s", w.Question.Approvers)
	}
	delete(d.waiting, id)
	return w, nil
}
