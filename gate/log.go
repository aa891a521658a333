package gate

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

func (g *Gate) log(ctx context.Context, a *attempt) {
	logger, level, decision, code := cmp.Or(g.logger, slog.Default()), slog.LevelInfo, "allowed", sinksafe.Code(a.err)
	if a.err != nil {
		level, decision = slog.LevelWarn, "refused"
	} else if a.pending != nil {
		decision, code = "suspended", sinksafe.CodePending
	}
	if !logger.Enabled(ctx, level) {
		return
	}
	who := cmp.Or(a.conv.c, new(conversation))
	attrs := []slog.Attr{
		slog.String("tool", refuse.Clip(a.Name, 128)), slog.String("call", refuse.Clip(a.ID, 128)), slog.String("principal", who.Principal),
		slog.String("conversation", who.Conversation), slog.String("rule", a.verdict.Rule), slog.String("code", code),
	}
	if a.verdict.Evidence != nil {
		attrs = append(attrs, slog.Any("evidence", a.verdict.Evidence.LogValue()))
	}
	if g.monitor {
		attrs = append(attrs, slog.String("would", cmp.Or(a.would, "allow")))
	}
	if g.logArguments {
		attrs = append(attrs, slog.String("arguments", refuse.Clip(string(a.Arguments), 4096)), slog.Any("reason", a.err))
	} else if a.outage != nil {
		attrs = append(attrs, slog.Any("store", a.outage))
	}
	logger.LogAttrs(ctx, level, decision, attrs...)
}
