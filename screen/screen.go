package screen

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/schema"
)

// Rules are a checker for input, and a redactor for both directions.
type Rules struct {
	Checker
	Redactor
}

// A Screen holds rules that can be replaced while it is in use. The zero Screen refuses everything.
type Screen struct{ rules atomic.Pointer[Rules] }

// New returns a screen with the rules.
func New(rules Rules) *Screen {
	s := new(Screen)
	s.rules.Store(&rules)
	return s
}

// Reload replaces the rules in one step. It takes what [ParseRules] returns, and after an
// error keeps the old ones. A call or a stream that has begun keeps them too.
func (s *Screen) Reload(rules Rules, err error) error {
	if err == nil {
		s.rules.Store(&rules)
	}
	return err
}

// Rules returns the rules of the moment.
func (s *Screen) Rules() Rules {
	if rules := s.rules.Load(); rules != nil {
		return *rules
	}
	return Rules{}
}

// Redact is [Redactor.Redact] under the rules of the moment.
func (s *Screen) Redact(text string) (string, error) { return s.Rules().Redact(text) }

// RedactJSON is [Redactor.RedactJSON] under the rules of the moment.
func (s *Screen) RedactJSON(document []byte) ([]byte, error) { return s.Rules().RedactJSON(document) }

// A Model answers a prompt.
type Model = func(ctx context.Context, prompt string) (string, error)

// A WrapOption changes what [Screen.Wrap] does.
type WrapOption struct{ apply func(*wrapper) }

type wrapper struct {
	report func(context.Context, Finding)
	answer func(ctx context.Context, model Model, prompt string, r Redactor) (string, error)
}

// Wrap returns a model that redacts and checks the prompt, asks model, and redacts the
// answer. An embedder or a judge sees only the redacted prompt. Findings go to [slog.Default].
// An error from model is returned as it is.
func (s *Screen) Wrap(model Model, opts ...WrapOption) Model {
	w := wrapper{logFinding, answerInText}
	for _, opt := range opts {
		opt.apply(&w)
	}
	return func(ctx context.Context, prompt string) (string, error) {
		rules := s.Rules()
		if err := rules.checkLength(prompt); err != nil {
			return "", err
		}
		redactor := rules.Observed(func(f Finding) { w.report(ctx, f) })
		prompt, err := redactor.Redact(prompt)
		if err != nil {
			return "", err
		}
		findings, err := rules.Check(ctx, prompt)
		for _, f := range findings {
			w.report(ctx, f)
		}
		if err != nil {
			return "", err
		}
		return w.answer(ctx, model, prompt, redactor)
	}
}

func logFinding(ctx context.Context, f Finding) {
	slog.WarnContext(ctx, "screened", "rule", f.Rule, "action", f.Action, "start", f.Start, "end", f.End)
}

func answerInText(ctx context.Context, model Model, prompt string, r Redactor) (string, error) {
	answer, err := model(ctx, prompt)
	if err != nil {
		return "", err
	}
	return r.Redact(answer)
}

// WithFindings gives each finding to f, and not to the log.
func WithFindings(f func(context.Context, Finding)) WrapOption {
	return WrapOption{func(w *wrapper) { w.report = f }}
}

// WithSchema asks the model up to attempts times, each time with the last refusal, for
// JSON that s accepts. The answer is compact, and passes s after redaction too.
func WithSchema[T any](s schema.Schema[T], attempts int) WrapOption {
	answer := func(ctx context.Context, model Model, prompt string, r Redactor) (string, error) {
		var failed error
		valid, err := s.Retry(ctx, attempts, func(ctx context.Context, feedback string) ([]byte, error) {
			if feedback, failed = (Redactor{rules: r.rules}).Redact(feedback); failed != nil {
				return nil, failed
			} else if feedback != "" {
				feedback = "\n\nYour last answer was refused: " + feedback
			}
			var answer string
			answer, failed = model(ctx, prompt+feedback)
			return []byte(answer), failed
		}, nil)
		if err != nil {
			return "", withoutQuotes(err, failed, "the model's answer does not fit the schema")
		}
		redacted, err := r.RedactJSON(access.Read(valid).JSON())
		if err != nil {
			return "", err
		}
		if _, err := s.Parse(redacted); err != nil {
			return "", refuse.New(sinksafe.CodeSensitive, "the model's answer does not fit the schema once it is redacted")
		}
		return string(redacted), nil
	}
	return WrapOption{func(w *wrapper) { w.answer = answer }}
}

// withoutQuotes replaces the text of a schema's refusal, which can quote the answer.
func withoutQuotes(err, fromModel error, reason string) error {
	if r, ok := errors.AsType[*sinksafe.Rejection](err); ok && fromModel == nil {
		return refuse.New(r.Code, "%s", reason)
	}
	return err
}
