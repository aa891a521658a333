// Package prescreen lends a gate's redactor to a tool that cuts or reformats text.
//
// The gate screens what a tool returns. By then a cut may have parted a secret from its label,
// or left only the middle of a key, and neither can be recognised. So such a tool has the whole
// text screened first. The gate still screens the result.
package prescreen

import "context"

// A Screen returns text with its secrets masked, or refuses it.
type Screen func(text string) (string, error)

// A Redactor is what the application gave the gate.
type Redactor interface {
	Redact(text string) (string, error)
}

type loan struct {
	screen   Screen
	redactor Redactor
}

type loanKey struct{}

// NewContext returns a context in which [Text] uses screen, and [RedactorOf] gives redactor.
func NewContext(ctx context.Context, screen Screen, redactor Redactor) context.Context {
	return context.WithValue(ctx, loanKey{}, loan{screen: screen, redactor: redactor})
}

// RedactorOf returns the gate's redactor, or nil. It is for a tool that must know where the
// secrets are. Such a tool returns the redactor's error as a [*Refusal].
func RedactorOf(ctx context.Context) Redactor {
	lent, _ := ctx.Value(loanKey{}).(loan)
	return lent.redactor
}

// Text returns text as the gate would show it, and as it is if the gate has no redactor. Its error
// is a [*Refusal], which the tool must return.
func Text(ctx context.Context, text string) (string, error) {
	lent, ok := ctx.Value(loanKey{}).(loan)
	if !ok {
		return text, nil
	}
	screened, err := lent.screen(text)
	if err != nil {
		return "", &Refusal{Cause: err}
	}
	return screened, nil
}

// A Refusal says that text did not pass screening. The gate then withholds the result.
type Refusal struct{ Cause error }

func (r *Refusal) Error() string { return r.Cause.Error() }
func (r *Refusal) Unwrap() error { return r.Cause }
