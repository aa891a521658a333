package gate

import (
	"log/slog"
	"time"
)

// An Option changes how a [Gate] works.
type Option struct{ apply func(*Gate) }

// WithStore keeps budgets and approvals in s, and not in this process's memory.
// Replicas must share one; see package redisstore.
func WithStore(s Store) Option { return Option{func(g *Gate) { g.store = s }} }

// WithLogger replaces [slog.Default]. Each decision is one record, with the tool, the
// principal, the rule and the code, and with no argument. A call that has run gets a second
// one, with its outcome.
func WithLogger(l *slog.Logger) Option { return Option{func(g *Gate) { g.logger = l }} }

// WithReviewer adds r after the rules. It stays through a reload, and monitor mode covers it.
func WithReviewer(r Reviewer) Option { return Option{func(g *Gate) { g.reviewer = r }} }

// A Redactor is a screen.Redactor, or a *screen.Screen if its rules are reloaded.
type Redactor interface {
	Redact(text string) (string, error)
	RedactJSON(document []byte) ([]byte, error)
}

// WithRedactor passes each result's Content through r, and withholds one that r refuses.
// Value and Err stay as the tool gave them. Package mcpgate then sends only the Content.
//
// A call whose arguments hold a marker is then refused; see [Tool.TakingMarkers].
func WithRedactor(r Redactor) Option { return Option{func(g *Gate) { g.redactor = r }} }

// WithUnsafeArgumentLogging adds the arguments, and the reason for a refusal, to each record.
func WithUnsafeArgumentLogging() Option { return Option{func(g *Gate) { g.logArguments = true }} }

// WithUnsafeMonitorMode lets calls through that the rules or the budgets would stop, and
// logs what those would have done. Grants, schemas and sinks still refuse.
func WithUnsafeMonitorMode() Option { return Option{func(g *Gate) { g.monitor = true }} }

// WithApprover has a call that needs confirming wait for a's answer. With neither this
// nor [WithSuspension], such a call is refused.
func WithApprover(a Approver) Option { return Option{func(g *Gate) { g.approver = a }} }

// WithSuspension has a call that needs confirming return at once, with [Result.Pending].
func WithSuspension() Option { return Option{func(g *Gate) { g.suspends = true }} }

// WithApprovalTimeout replaces the 15 minutes that a person has to answer.
func WithApprovalTimeout(d time.Duration) Option { return Option{func(g *Gate) { g.approvalTTL = d }} }

// WithRememberedApprovals does not ask again, for d, about a principal, tool and
// arguments that were approved. If any argument differs, it asks.
func WithRememberedApprovals(d time.Duration) Option { return Option{func(g *Gate) { g.remember = d }} }
