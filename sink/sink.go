// Package sink performs the effects. Each sink takes only the proof of the
// defence that fits it, and a grant that holds a permit from one of its Allow
// methods:
//
//	[Files]     allowlist.Path
//	[HTTP]      allowlist.URL, param.Request
//	[SQL]       param.Statement, allowlist.Select
//	[Shell]     param.Argv, allowlist.Pipeline
//	[Code]      sandbox.Script
//	[Template]  param.Page, allowlist.HTML, allowlist.Markdown
//	[Mail]      allowlist.Addresses with a param.Page
//	[Deser]     codec.Doc
//	[Eval]      codec.Expr
//	[Tool]      schema.Valid
//
// Make each sink once, at start-up: a permit works only on the sink that issued
// it. Sinks are safe for concurrent use. They refuse with a *sinksafe.Rejection,
// and check the grant before any I/O.
//
// A limit given to an option must be positive. Any other leaves the default in
// place; there is no way to say "unlimited".
package sink

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/limit"
	"github.com/sinksafe/sinksafe/internal/observe"
)

// core holds what all sinks share. Its address is the sink's identity in permits,
// and is nil in a zero sink.
type core struct {
	timeout   time.Duration
	maxOutput int
	observers observe.Observers
}

func newCore(opts []Option) *core {
	c := &core{timeout: 30 * time.Second, maxOutput: 1 << 20}
	for _, opt := range opts {
		opt.apply(c)
	}
	return c
}

// An Option is a setting that every sink's constructor takes.
type Option struct{ apply func(*core) }

// WithTimeout replaces the limit of 30 seconds on a query, a command, a script, a request
// with its response, a listing, a message or a tool call. Past it, the error matches
// [context.DeadlineExceeded]. That is no Rejection, as the effect may have happened.
func WithTimeout(d time.Duration) Option {
	return Option{func(c *core) { setLimit(&c.timeout, d) }}
}

// WithMaxOutputBytes replaces the limit of 1 MiB on each of Stdout and Stderr, for
// [Shell] and [Code].
func WithMaxOutputBytes(n int) Option { return Option{func(c *core) { setLimit(&c.maxOutput, n) }} }

// WithLogger logs one record for each call: "allowed" at level Info, "refused" at
// Warn, or "panicked" at Error. It names the operation and its subject, such as a
// file, an origin or the text of a query or a command line, but no bound value, header or content.
func WithLogger(l *slog.Logger) Option {
	var log sinksafe.Observer
	if l != nil {
		log = sinksafe.LogTo(l)
	}
	return Option{func(c *core) { c.observers.Log = log }}
}

// WithObserver gives o a [sinksafe.Effect] for each call. It adds to the log and to earlier observers.
func WithObserver(o sinksafe.Observer) Option { return Option{func(c *core) { c.observers.Add(o) }} }

func setLimit[N ~int | ~int64](to *N, n N) { _ = limit.Set(to, n) }

// A call is one use of a sink.
type call struct {
	*core
	grant   capability.Grant
	permit  capability.Permit
	subject string
}

// run is the one way to a sink's effect: it checks the grant, performs the effect, and reports it.
func run[R any](ctx context.Context, c call, effect func() (R, error)) (R, error) {
	var result R
	err := c.admit(ctx)
	if err == nil {
		result, err = effect()
	}
	c.report(ctx, err)
	return result, err
}

// do is run for an effect with no result.
func do(ctx context.Context, c call, effect func() error) error {
	_, err := run(ctx, c, func() (struct{}, error) { return struct{}{}, effect() })
	return err
}

// admit returns nil if the call may start, or go on.
func (c call) admit(ctx context.Context) error {
	if err := c.grant.Check(c.permit); err != nil {
		return err
	}
	return ctx.Err()
}

// report tells the observers how the call has ended.
func (c call) report(ctx context.Context, err error) {
	if c.core == nil || c.observers.IsEmpty() {
		return
	}
	event := sinksafe.Effect{Op: c.permit.String(), Subject: c.subject, Failed: err != nil}
	if rejection, ok := errors.AsType[*sinksafe.Rejection](err); ok {
		event.Rejection = cloneRejection(rejection)
	}
	if panicked, ok := errors.AsType[*PanicError](err); ok {
		event.Panic = &sinksafe.Panic{Value: panicked.Value, Stack: panicked.Stack}
	}
	c.observers.Notify(ctx, event)
}

// cloneRejection gives observers a copy, so that what they write to it never reaches the model.
func cloneRejection(r *sinksafe.Rejection) *sinksafe.Rejection {
	if r == nil {
		return nil
	}
	cloned := *r
	cloned.Fields = slices.Clone(r.Fields)
	return &cloned
}
