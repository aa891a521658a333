// Package prescreen lends a gate's redactor to a tool that cuts or reformats text.
//
// The gate screens what a tool returns. By then a cut may have parted a secret from its label,
// or left only the middle of a key, and neither can be recognised. So such a tool has the whole
// text screened first. The gate still screens the result.
package prescreen

import "context"

// A Screen returns text with its secrets masked, or refuses it.
type Screen func(text string) (string, error)

type screenKey struct{}

// NewContext returns a context in which [Text] uses screen.
func NewContext(ctx context.Context, screen Screen) context.Context {
	return context.WithValue(ctx, screenKey{}, screen)
}

// Text returns text as the gate would show it, and as it is if the gate has no redactor. Its error
// is a [*Refusal], which the tool must return.
func Text(ctx context.Context, text string) (string, error) {
	screen, ok := ctx.Value(screenKey{}).(Screen)
	if !ok {
		return text, nil
	}
	screened, err := screen(text)
	if err != nil {
		return "", &Refusal{Cause: err}
	}
	return screened, nil
}

// A Refusal says that text did not pass screening. The gate then withholds the result.
type Refusal struct{ Cause error }

func (r *Refusal) Error() string { return r.Cause.Error() }
func (r *Refusal) Unwrap() error { return r.Cause }
