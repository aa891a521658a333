package gate

import (
	"errors"
	"log/slog"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/observe"
)

// An Option changes how a [Gate] works.
type Option struct{ apply func(*settings) }

type settings struct {
	store     Store
	observers observe.Observers
	reviewer  Reviewer // or nil
	redactor  Redactor // or nil

	// At most one of these three says how a person is asked.
	approver Approver
	answerer Answerer
	suspends bool

	approvalTTL time.Duration // how long a person has to answer
	remember    time.Duration // how long an approval is remembered, if positive

	monitor          bool
	isDryRun         bool
	reportsArguments bool
}

func newSettings(opts []Option) (settings, error) {
	s := settings{store: NewMemoryStore(0), approvalTTL: 15 * time.Minute}
	s.observers.Log = sinksafe.LogTo(nil)
	for _, opt := range opts {
		opt.apply(&s)
	}
	switch {
	case s.store == nil:
		return settings{}, errors.New("gate: the store is nil")
	case s.approvalTTL <= 0:
		return settings{}, errors.New("gate: the approval timeout must be positive")
	case s.waysToAsk() > 1:
		return settings{}, errors.New("gate: give only one of WithApprover, WithAnswerer and WithSuspension")
	}
	return s, nil
}

func (s *settings) waysToAsk() int {
	ways := 0
	for _, isSet := range []bool{s.approver != nil, s.answerer != nil, s.suspends} {
		if isSet {
			ways++
		}
	}
	return ways
}

// WithStore keeps budgets and approvals in store, and not in this process's memory.
// Replicas must share one; see package redisstore.
func WithStore(store Store) Option { return Option{func(s *settings) { s.store = store }} }

// WithLogger replaces [slog.Default]. Each decision is one record, with the tool, the
// principal, the rule and the code, and with no argument. A call that has run gets a second
// one, with its outcome.
func WithLogger(l *slog.Logger) Option {
	return Option{func(s *settings) { s.observers.Log = sinksafe.LogTo(l) }}
}

// WithObserver gives o a [sinksafe.Decision] for each call, and a [sinksafe.Outcome] for each
// that has run. It adds to the log and to earlier observers.
func WithObserver(o sinksafe.Observer) Option {
	return Option{func(s *settings) { s.observers.Add(o) }}
}

// WithReviewer adds r after the rules. It stays through a reload, and monitor mode covers it.
func WithReviewer(r Reviewer) Option { return Option{func(s *settings) { s.reviewer = r }} }

// A Redactor is a screen.Redactor, or a *screen.Screen if its rules are reloaded.
type Redactor interface {
	Redact(text string) (string, error)
	RedactJSON(document []byte) ([]byte, error)
}

// WithRedactor passes each result's Content through r, and withholds one that r refuses.
// Value and Err stay as the tool gave them. Package mcpgate then sends only the Content.
//
// A call whose arguments hold a marker is then refused; see [Tool.TakingMarkers].
func WithRedactor(r Redactor) Option { return Option{func(s *settings) { s.redactor = r }} }

// WithUnsafeArgumentLogging adds the arguments, and the reason for a refusal, to each event and record.
func WithUnsafeArgumentLogging() Option {
	return Option{func(s *settings) { s.reportsArguments = true }}
}

// WithUnsafeMonitorMode lets calls through that the rules or the budgets would stop, and
// logs what those would have done. Grants, schemas and sinks still refuse.
func WithUnsafeMonitorMode() Option { return Option{func(s *settings) { s.monitor = true }} }

// WithDryRun has the gate decide, ask, spend and report as usual, but run neither a tool nor its
// preview. An allowed call has an empty result. It is for trying a policy, with a store of its own.
func WithDryRun() Option { return Option{func(s *settings) { s.isDryRun = true }} }

// WithApprover has a call that needs confirming wait for a's answer. Without this,
// [WithAnswerer] or [WithSuspension], such a call is refused.
func WithApprover(a Approver) Option { return Option{func(s *settings) { s.approver = a }} }

// WithAnswerer is like [WithApprover], for a function that also says who answered, and why.
func WithAnswerer(a Answerer) Option { return Option{func(s *settings) { s.answerer = a }} }

// WithSuspension has a call that needs confirming return at once, with [Result.Pending].
func WithSuspension() Option { return Option{func(s *settings) { s.suspends = true }} }

// WithApprovalTimeout replaces the 15 minutes that a person has to answer.
func WithApprovalTimeout(d time.Duration) Option {
	return Option{func(s *settings) { s.approvalTTL = d }}
}

// WithRememberedApprovals does not ask again, for d, about a principal, tool and
// arguments that were approved. If any argument differs, it asks.
func WithRememberedApprovals(d time.Duration) Option {
	return Option{func(s *settings) { s.remember = d }}
}
