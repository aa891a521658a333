package gate

import (
	"fmt"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// A path leads to values in a call's arguments.
type path struct {
	steps    []string // a key, or "" for every element
	optional bool
}

func parsePath(written string) (p path, err error) {
	if err := typo.InName(written); err != nil {
		return p, fmt.Errorf("the path %q %w", written, err)
	}
	p.steps, p.optional, err = data.ParseSteps(written)
	return p, err
}

func (p path) String() string {
	var b strings.Builder
	for _, step := range p.steps {
		if step == "" {
			b.WriteString("[]")
		} else {
			b.WriteString("." + step)
		}
	}
	return strings.TrimPrefix(b.String(), ".")
}

// each judges every value at the path. Null and an empty list count as missing.
func (p path) each(v *data.Value, judge func(*data.Value) outcomes) (all outcomes) {
	if v == nil || v.Kind == data.Null || v.Kind == data.Array && len(v.Items) == 0 {
		if p.optional {
			return 0
		}
		return inDoubt
	}
	if len(p.steps) == 0 {
		return judge(v)
	}
	key, rest := p.steps[0], path{p.steps[1:], p.optional}
	switch {
	case key == "" && v.Kind == data.Array:
		for i := range v.Items {
			all |= rest.each(&v.Items[i], judge)
		}
		return all
	case key == "": // a tool may take one value in place of a list
		return rest.each(v, judge)
	case v.Kind != data.Object:
		return inDoubt
	}
	for i := range v.Items {
		if resembles(v.Items[i].Key, key) {
			all = inDoubt
		}
	}
	return all | rest.each(v.Get(key), judge)
}

// resembles reports whether a tool could take another key for this one: To, to[] or to.x for to.
func resembles(other, key string) bool {
	stem := other
	if i := strings.IndexAny(other, "[."); i >= 0 {
		stem = other[:i]
	}
	return other != key && strings.EqualFold(strings.TrimSpace(stem), key)
}
