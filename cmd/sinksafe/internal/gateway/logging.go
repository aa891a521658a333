package gateway

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/screen"
)

// credentials masks the secrets that are known by their shape or label.
var credentials = sync.OnceValue(func() screen.Redactor { return screen.MustRedactor() })

// masked returns a text that another program may have written, as it can be logged.
func masked(text string, hidden settings.Hidden) string {
	text, err := credentials().Redact(hidden.In(text))
	if err != nil {
		return "(left out, since it cannot be screened)"
	}
	return text
}

// hiding returns a logger that passes each error through [masked]. Other attributes are the
// gateway's own words, or have been masked already.
func hiding(logger *slog.Logger, hidden settings.Hidden) *slog.Logger {
	return slog.New(hidingHandler{logger.Handler(), hidden})
}

type hidingHandler struct {
	slog.Handler
	hidden settings.Hidden
}

func (h hidingHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return hidingHandler{h.Handler.WithAttrs(attrs), h.hidden}
}

func (h hidingHandler) WithGroup(name string) slog.Handler {
	return hidingHandler{h.Handler.WithGroup(name), h.hidden}
}

func (h hidingHandler) Handle(ctx context.Context, record slog.Record) error {
	kept := slog.NewRecord(record.Time, record.Level, record.Message, record.PC)
	for attr := range record.Attrs {
		if err, isError := attr.Value.Any().(error); isError {
			attr = slog.Any(attr.Key, errors.New(masked(err.Error(), h.hidden)))
		}
		kept.AddAttrs(attr)
	}
	return h.Handler.Handle(ctx, kept)
}
