package screen

import (
	"context"
	"errors"
	"log/slog"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/observe"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/schema"
)

// A Model answers a prompt.
type Model = func(ctx context.Context, prompt string) (string, error)

// A WrapOption changes what [Screen.Wrap] does.
type WrapOption struct{ apply func(*wrapper) }

// A wrapper is a model with a screen around it.
type wrapper struct {
	screen *Screen
	model  Model
	// answer asks the model, and redacts what it says.
	answer func(ctx context.Context, model Model, prompt string, redactor Redactor) (string, error)

	observers observe.Observers
	hasLogger bool // WithLogger was given
	onFinding func(context.Context, Finding)
}

// Wrap returns a model that redacts and checks the prompt, asks model, and redacts the
// answer. An embedder or a judge sees only the redacted prompt. Findings go to [slog.Default],
// unless an option says otherwise. An error from model is returned as it is.
func (s *Screen) Wrap(model Model, opts ...WrapOption) Model {
	w := &wrapper{screen: s, model: model, answer: answerInText}
	for _, opt := range opts {
		opt.apply(w)
	}
	if !w.hasLogger && w.onFinding == nil {
		w.observers.Log = sinksafe.LogTo(nil)
	}
	return w.ask
}

func (w *wrapper) ask(ctx context.Context, prompt string) (string, error) {
	rules := w.screen.Rules()
	if err := rules.checkLength(prompt); err != nil {
		return "", err
	}

	redactor := rules.Observed(func(f Finding) { w.report(ctx, f) })
	redacted, err := redactor.Redact(prompt)
	if err != nil {
		return "", err
	}

	findings, err := rules.Check(ctx, redacted)
	for _, f := range findings {
		w.report(ctx, f)
	}
	if err != nil {
		return "", err
	}
	return w.answer(ctx, w.model, redacted, redactor)
}

func (w *wrapper) report(ctx context.Context, f Finding) {
	if !w.observers.IsEmpty() {
		w.observers.Notify(ctx, sinksafe.Finding{Rule: f.Rule, Action: string(f.Action), Start: f.Start, End: f.End})
	}
	if w.onFinding != nil {
		w.onFinding(ctx, f)
	}
}

// WithLogger logs each finding to logger, in place of [slog.Default]. The record is "screened",
// at level Warn, with the rule, the action and the offsets. If logger is nil, nothing is logged.
func WithLogger(logger *slog.Logger) WrapOption {
	var log sinksafe.Observer
	if logger != nil {
		log = sinksafe.LogTo(logger)
	}
	return WrapOption{func(w *wrapper) {
		w.observers.Log = log
		w.hasLogger = true
	}}
}

// WithObserver gives o a [sinksafe.Finding] for each finding. It adds to the log and to earlier observers.
func WithObserver(o sinksafe.Observer) WrapOption {
	return WrapOption{func(w *wrapper) { w.observers.Add(o) }}
}

// WithFindings gives each finding to f, and not to [slog.Default]. Observers, and a logger given
// to [WithLogger], still get it.
func WithFindings(f func(context.Context, Finding)) WrapOption {
	return WrapOption{func(w *wrapper) { w.onFinding = f }}
}

func answerInText(ctx context.Context, model Model, prompt string, redactor Redactor) (string, error) {
	answer, err := model(ctx, prompt)
	if err != nil {
		return "", err
	}
	return redactor.Redact(answer)
}

// WithSchema asks the model up to attempts times, each time with the last refusal, for
// JSON that s accepts. The answer is compact, and passes s after redaction too.
func WithSchema[T any](s schema.Schema[T], attempts int) WrapOption {
	structured := structuredAnswer[T]{schema: s, attempts: attempts}
	return WrapOption{func(w *wrapper) { w.answer = structured.answer }}
}

type structuredAnswer[T any] struct {
	schema   schema.Schema[T]
	attempts int
}

func (s structuredAnswer[T]) answer(ctx context.Context, model Model, prompt string, redactor Redactor) (string, error) {
	document, err := s.askUntilValid(ctx, model, prompt, redactor.unobserved())
	if err != nil {
		return "", err
	}
	redacted, err := redactor.RedactJSON(document)
	if err != nil {
		return "", err
	}
	if _, err := s.schema.Parse(redacted); err != nil {
		return "", refuse.New(sinksafe.CodeSensitive, "the model's answer does not fit the schema once it is redacted")
	}
	return string(redacted), nil
}

// askUntilValid returns the first answer that fits the schema, not yet redacted.
func (s structuredAnswer[T]) askUntilValid(ctx context.Context, model Model, prompt string, redactor Redactor) ([]byte, error) {
	askFailed := false
	ask := func(ctx context.Context, feedback string) ([]byte, error) {
		answer, err := askWithFeedback(ctx, model, prompt, feedback, redactor)
		askFailed = err != nil
		return []byte(answer), err
	}
	valid, err := s.schema.Retry(ctx, s.attempts, ask, nil)
	if err == nil {
		return access.Read(valid).JSON(), nil
	}

	refusal, isRefusal := errors.AsType[*sinksafe.Rejection](err)
	if isRefusal && !askFailed { // it is the schema's, whose text can quote the answer
		return nil, refuse.New(refusal.Code, "the model's answer does not fit the schema")
	}
	return nil, err
}

// askWithFeedback tells the model why its last answer was refused, if it was.
func askWithFeedback(ctx context.Context, model Model, prompt, feedback string, redactor Redactor) (string, error) {
	redacted, err := redactor.Redact(feedback)
	if err != nil {
		return "", err
	}
	if redacted != "" {
		prompt += "\n\nYour last answer was refused: " + redacted
	}
	return model(ctx, prompt)
}
