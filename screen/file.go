package screen

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/sinksafe/sinksafe/internal/config"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/invisible"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/typo"
)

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
	redactor, redactorErr := NewRedactor(s.redactor...)
	checker, err := NewChecker(s.checker...)
	if err = cmp.Or(redactorErr, err); err != nil {
		return Rules{}, err
	}
	return Rules{checker, redactor}, nil
}

// MustRules is like [NewRules] but panics on error.
func MustRules(with ...Setting) Rules { return must.Get(NewRules(with...)) }

// ParseRules reads a rules file in YAML, and then applies any settings made in Go. An error
// names the line. docs/screen.md has the format.
func ParseRules(file []byte, more ...Setting) (Rules, error) {
	r := reader{Reader: config.Reader{Name: "screen"}}
	root := r.Parse(file)
	r.Object(root, "version detectors patterns values input")
	r.Word(root.Get("version"), "1")
	if detectors := root.Get("detectors"); detectors != nil {
		r.detectors(detectors)
	}
	for _, v := range r.List(root.Get("patterns")) {
		r.pattern(&v)
	}
	for _, v := range r.List(root.Get("values")) {
		r.value(&v)
	}
	if input := root.Get("input"); input != nil {
		r.input(input)
	}
	if r.Err != nil {
		return Rules{}, r.Err
	}
	return NewRules(append(r.settings, more...)...)
}

type reader struct {
	config.Reader
	settings []Setting
}

// add tries the option at once, so that a fault has its line.
func (r *reader) add(at *data.Value, opt Option) {
	if err := opt.apply(&ruleSet{all: builtIn()}); err != nil {
		r.Fail(at, "%s", strings.TrimPrefix(err.Error(), "screen: "))
	}
	r.settings = append(r.settings, opt)
}

func (r *reader) action(v *data.Value) Action {
	return Action(r.Word(v, "mask", "reject", "flag", "ignore"))
}

func (r *reader) detectors(v *data.Value) {
	if v.Kind != data.Object {
		r.Fail(v, "expected a mapping such as email: mask")
	}
	// The group goes first, so that one of its rules overrides it wherever that stands.
	for _, group := range []bool{true, false} {
		for _, item := range v.Items {
			if d := Detector(strings.ToLower(item.Key)); (d == Credentials) == group {
				r.add(&item, WithDetector(d, r.action(&item)))
			}
		}
	}
}

func (r *reader) pattern(v *data.Value) {
	r.Object(v, "name! pattern! action")
	written := v.Get("pattern")
	if written == nil {
		return
	}
	visible := invisible.WithoutBlanks(written.Text) // the others count for nothing
	r.Check(written, "the pattern", typo.InPattern(visible, !written.Bare))
	for _, form := range typo.Forms(r.Text(written)) {
		r.add(v, WithPattern(r.Text(v.Get("name")), form, r.action(v.Get("action"))))
	}
}

func (r *reader) value(v *data.Value) {
	r.Object(v, "name! text env action")
	text := v.Get("text")
	value, variable := r.Text(text), r.Text(v.Get("env"))
	switch {
	case (value == "") == (variable == ""):
		r.Fail(v, "give either text or env")
	case variable != "":
		value = os.Getenv(variable)
		if value == "" {
			r.Fail(v, "the environment variable is not set")
		}
	default:
		visible := strings.TrimSpace(invisible.WithoutBlanks(value))
		r.Unquoted(text, "the text")
		r.Check(text, "the text", typo.Hidden(visible, !text.Bare))
	}
	for _, form := range typo.Forms(value) {
		r.add(v, WithValue(r.Text(v.Get("name")), form, r.action(v.Get("action"))))
	}
}

func (r *reader) input(v *data.Value) {
	r.Object(v, "max_bytes invisible injection phrases")
	action := func(key string) Action { return Action(r.Word(v.Get(key), "flag", "reject", "ignore")) }
	if limit := v.Get("max_bytes"); limit != nil {
		n, err := strconv.Atoi(r.Text(limit))
		if err != nil || n <= 0 {
			r.Fail(limit, "max_bytes must be a whole number above zero")
		}
		r.settings = append(r.settings, WithMaxInputBytes(n))
	}
	if v.Get("invisible") != nil {
		r.settings = append(r.settings, WithInvisible(action("invisible")))
	}
	phrases := r.Phrases(v.Get("phrases"))
	if slices.ContainsFunc(phrases, func(phrase string) bool { return normalize(phrase) == "" }) {
		r.Fail(v.Get("phrases"), "a phrase is empty")
	}
	r.settings = append(r.settings, WithInjection(action("injection"), phrases...))
}
