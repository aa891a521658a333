package schema

import "context"

// Retry calls ask, which asks a model, until its answer passes or it has been called
// attempts times. The first call gets no feedback; each later one gets the refusal of the
// last answer, to put in the prompt.
//
// After that it parses fallback, or if that is nil returns the last refusal. An error from
// ask or ctx ends it at once.
func (s Schema[T]) Retry(ctx context.Context, attempts int, ask func(ctx context.Context, feedback string) ([]byte, error), fallback []byte) (Valid[T], error) {
	feedback := ""
	for attempt := 1; ; attempt++ {
		if err := ctx.Err(); err != nil {
			return Valid[T]{}, err
		}
		answer, err := ask(ctx, feedback)
		if err != nil {
			return Valid[T]{}, err
		}
		valid, err := s.Parse(answer)
		switch {
		case err == nil:
			return valid, nil
		case attempt < attempts:
			feedback = err.Error()
		case fallback != nil:
			return s.Parse(fallback)
		default:
			return Valid[T]{}, err
		}
	}
}
