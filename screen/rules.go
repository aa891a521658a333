package screen

import "github.com/sinksafe/sinksafe/internal/must"

// Rules are a checker for input, and a redactor for both directions.
type Rules struct {
	Checker
	Redactor
}

// A Setting is an [Option] or a [CheckOption].
type Setting interface{ addTo(*settings) }

type settings struct {
	redactor []Option
	checker  []CheckOption
}

func (o Option) addTo(s *settings)      { s.redactor = append(s.redactor, o) }
func (o CheckOption) addTo(s *settings) { s.checker = append(s.checker, o) }

// NewRules returns the default rules, changed by the settings.
func NewRules(with ...Setting) (Rules, error) {
	var s settings
	for _, setting := range with {
		setting.addTo(&s)
	}
	redactor, err := NewRedactor(s.redactor...)
	if err != nil {
		return Rules{}, err
	}
	checker, err := NewChecker(s.checker...)
	if err != nil {
		return Rules{}, err
	}
	return Rules{checker, redactor}, nil
}

// MustRules is like [NewRules] but panics on error.
func MustRules(with ...Setting) Rules { return must.Get(NewRules(with...)) }
