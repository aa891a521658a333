package toolkit

import (
	"context"

	"github.com/sinksafe/sinksafe/internal/marker"
	"github.com/sinksafe/sinksafe/internal/prescreen"
	"github.com/sinksafe/sinksafe/internal/textfile"
	"github.com/sinksafe/sinksafe/screen"
)

// A finder is a redactor that says where its secrets are.
type finder interface {
	Find(text string) ([]screen.Finding, error)
}

// maskerOf returns what finds secrets as the calling gate's redactor does, or nil if it has none.
func maskerOf(ctx context.Context) textfile.Masker {
	switch redactor := prescreen.RedactorOf(ctx).(type) {
	case nil:
		return nil
	case screen.Redactor:
		return maskerByFindings(redactor)
	case *screen.Screen:
		return maskerByFindings(redactor.Rules())
	default: // the application's own, which may mask more than a Redactor that it embeds finds
		return func(text string) ([]textfile.Change, error) {
			redacted, err := redactor.Redact(text)
			if err != nil {
				return nil, &prescreen.Refusal{Cause: err}
			}
			return textfile.MasksBetween(text, redacted), nil
		}
	}
}

func maskerByFindings(f finder) textfile.Masker {
	return func(text string) ([]textfile.Change, error) {
		findings, err := f.Find(text)
		if err != nil {
			return nil, &prescreen.Refusal{Cause: err}
		}
		var secrets []textfile.Change
		for _, found := range findings {
			if found.Action == screen.Mask {
				secrets = append(secrets, textfile.Change{Start: found.Start, End: found.End, New: marker.For(found.Rule)})
			}
		}
		return textfile.MasksByLine(text, secrets), nil
	}
}
