package config

import (
	"errors"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// These read the texts that a rule compares with others, where a typo would switch the rule
// off silently. Straight quotes are how a file says that it means what looks like one.

// Check records what package typo has found in a value.
func (r *Reader) Check(at *data.Value, what string, err error) {
	if err != nil {
		r.Fail(at, "%s %v", what, err)
	}
}

// Unquoted records curly quotes that stand around a value in place of straight ones.
func (r *Reader) Unquoted(v *data.Value, what string) {
	if v != nil && v.Bare {
		r.Check(v, what, typo.Quotes(v.Text))
	}
}

// Values reads a list of values that are compared exactly.
func (r *Reader) Values(v *data.Value) []string {
	var texts []string
	for _, item := range r.List(v) {
		what := "a value of " + v.Key
		r.Unquoted(&item, what)
		r.Check(&item, what, listInOne(v, &item))
		r.Check(&item, what, typo.Hidden(item.Text, !item.Bare))
		texts = append(texts, r.Text(&item))
	}
	return texts
}

// Phrases reads a list of prose. An item on a line of its own may have commas.
func (r *Reader) Phrases(v *data.Value) []string {
	var texts []string
	for _, item := range r.List(v) {
		r.Unquoted(&item, "a phrase")
		if item.Line == v.Line {
			r.Check(&item, "a phrase", listInOne(v, &item))
		}
		texts = append(texts, r.Text(&item))
	}
	return texts
}

// Pattern reads a regular expression.
func (r *Reader) Pattern(v *data.Value) string {
	if v != nil {
		r.Check(v, "the pattern", typo.InPattern(v.Text, !v.Bare))
	}
	return r.Text(v)
}

// listInOne finds an item that its author meant as several, or as a list, and YAML reads as one.
func listInOne(list, item *data.Value) error {
	separators := ",，、；"
	brackets := "［"
	if list.Kind != data.Array { // with no list around it, more marks suggest one
		separators += ";|｜"
		brackets += "【"
	}
	opensList := strings.IndexAny(item.Text, brackets) == 0
	if item.Bare && (opensList || strings.ContainsAny(item.Text, separators)) {
		return errors.New("looks like a list, but would be read as one text; write [a, b] in ASCII, or put it in straight quotes")
	}
	return nil
}
