package sinksafe

import (
	"cmp"
	"context"
	"log/slog"
)

// LogTo returns the [Observer] that writes one record for each event. If logger is nil, it writes
// to whichever logger is [slog.Default] at the time. docs/refusals.md lists the records.
func LogTo(logger *slog.Logger) Observer { return logObserver{logger} }

type logObserver struct{ logger *slog.Logger }

func (o logObserver) Observe(ctx context.Context, event Event) {
	event.logTo(ctx, cmp.Or(o.logger, slog.Default()))
}

// levelOf returns the level of a record of the gate.
func levelOf(isError bool, panicked *Panic) slog.Level {
	switch {
	case panicked != nil:
		return slog.LevelError
	case isError:
		return slog.LevelWarn
	}
	return slog.LevelInfo
}

func (d Decision) logTo(ctx context.Context, logger *slog.Logger) {
	level := levelOf(d.Ruling == RulingRefused, d.Panic)
	if !logger.Enabled(ctx, level) {
		return
	}

	attrs := d.attrs(d.Code)
	if d.Approver != "" {
		attrs = append(attrs, slog.String("approver", d.Approver))
	}
	if d.Evidence != nil {
		evidence := slog.AnyValue(d.Evidence).Resolve() // which recovers from a panic
		attrs = append(attrs, slog.Attr{Key: "evidence", Value: evidence})
	}
	if d.Would != "" {
		attrs = append(attrs, slog.String("would", d.Would))
	}
	if d.Unsafe != nil {
		attrs = append(attrs, slog.String("arguments", d.Unsafe.Arguments))
		attrs = append(attrs, slog.Any("reason", d.Unsafe.Reason))
	}
	if d.StoreErr != nil {
		attrs = append(attrs, slog.Any("store", d.StoreErr))
	}
	attrs = append(attrs, d.Panic.attrs("panic")...)
	logger.LogAttrs(ctx, level, string(d.Ruling), attrs...)
}

func (o Outcome) logTo(ctx context.Context, logger *slog.Logger) {
	level := levelOf(o.Ending != EndingSucceeded, o.Panic)
	if !logger.Enabled(ctx, level) {
		return
	}

	attrs := o.attrs(o.Code)
	attrs = append(attrs, slog.String("outcome", string(o.Ending)))
	if o.Unsafe != nil {
		attrs = append(attrs, slog.Any("reason", o.Unsafe.Reason))
	}
	attrs = append(attrs, o.Panic.attrs("panic")...)
	logger.LogAttrs(ctx, level, "finished", attrs...)
}

func (e Effect) logTo(ctx context.Context, logger *slog.Logger) {
	op := slog.String("op", e.Op)
	subject := slog.String("subject", e.Subject)
	switch {
	case e.Rejection != nil:
		logger.LogAttrs(ctx, slog.LevelWarn, "refused", op, subject, slog.Any("rejection", e.Rejection))
	case e.Panic != nil:
		attrs := append([]slog.Attr{op, subject}, e.Panic.attrs("value")...)
		logger.LogAttrs(ctx, slog.LevelError, "panicked", attrs...)
	default:
		logger.LogAttrs(ctx, slog.LevelInfo, "allowed", op, subject, slog.Bool("failed", e.Failed))
	}
}

func (f Finding) logTo(ctx context.Context, logger *slog.Logger) {
	logger.LogAttrs(ctx, slog.LevelWarn, "screened",
		slog.String("rule", f.Rule),
		slog.String("action", f.Action),
		slog.Int("start", f.Start),
		slog.Int("end", f.End),
	)
}

// attrs returns what every record of the gate starts with.
func (c GatedCall) attrs(code string) []slog.Attr {
	return []slog.Attr{
		slog.String("tool", c.Tool),
		slog.String("call", c.ID),
		slog.String("principal", c.Principal),
		slog.String("conversation", c.Conversation),
		slog.String("rule", c.Rule),
		slog.String("code", code),
	}
}

// attrs returns nothing if there was no panic.
func (p *Panic) attrs(valueKey string) []slog.Attr {
	if p == nil {
		return nil
	}
	return []slog.Attr{slog.Any(valueKey, p.Value), slog.String("stack", string(p.Stack))}
}
