package screen

import "sync/atomic"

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
	if err != nil {
		return err
	}
	s.rules.Store(&rules)
	return nil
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
