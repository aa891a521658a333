package settings

import (
	"strings"
	"time"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// text reads a scalar that is not empty and hides no typo, or gives "" if v is nil.
func (r *reader) text(v *data.Value) string {
	if v == nil {
		return ""
	}
	text := r.textOrEmpty(v)
	if strings.TrimSpace(text) == "" {
		r.Fail(v, "the value is empty; fill it or remove it")
	}
	return text
}

func (r *reader) textOrEmpty(v *data.Value) string {
	r.Unquoted(v, "the value")
	r.Check(v, "the value", typo.Hidden(v.Text, !v.Bare))
	return r.Text(v)
}

// name reads the name of a person or a role.
func (r *reader) name(v *data.Value) string {
	name := r.text(v)
	if v != nil {
		r.Check(v, "the name", typo.InName(name))
	}
	return name
}

func (r *reader) roles(list *data.Value) []string {
	for _, role := range r.List(list) {
		r.name(&role)
	}
	return r.Values(list)
}

func (r *reader) isTrue(flag *data.Value) bool { return r.Word(flag, "false", "true") == "true" }

// duration gives the fallback if v is nil.
func (r *reader) duration(v *data.Value, fallback time.Duration) time.Duration {
	if v == nil {
		return fallback
	}
	d, err := time.ParseDuration(strings.ToLower(r.Text(v)))
	if err != nil || d <= 0 {
		r.Fail(v, "%s must be a duration such as 30s or 10m", v.Key)
	}
	return d
}

// members returns those of a mapping whose keys are the author's own, or none if v is nil.
func (r *reader) members(v *data.Value, example string) []data.Value {
	if v == nil {
		return nil
	}
	if v.Kind != data.Object {
		r.Fail(v, "%s must be a mapping, such as %s", v.Key, example)
		return nil
	}
	return v.Items
}
