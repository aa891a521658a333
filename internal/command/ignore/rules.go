// Package ignore decides which files ripgrep would skip: by its globs, and by ignore files such
// as .gitignore. It follows the crates ignore and globset of ripgrep's source.
//
// It guards nothing. Whatever it lets through is still checked by the root, so a fault here
// can only make a search differ from ripgrep's own.
package ignore

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// A Verdict is what some rules say of a name.
type Verdict uint8

// The verdicts. In an ignore file, a line that matches ignores a name, and one with ! keeps it.
const (
	Unmatched Verdict = iota
	Matched
	Negated
)

// A Rule is one line in the syntax of .gitignore.
type Rule struct {
	matches       func(string) bool
	cost          int
	isNegated     bool
	isAnchored    bool // it is matched against the whole path, and not the last part
	onlyDirectory bool
}

// ParseRule reads a line. A comment or a blank line gives a Rule that matches nothing.
func ParseRule(line string, foldsCase bool) (Rule, error) {
	if !strings.HasSuffix(line, `\ `) {
		line = strings.TrimRightFunc(line, unicode.IsSpace)
	}
	if line == "" || strings.HasPrefix(line, "#") {
		return Rule{}, nil
	}
	glob, isNegated := strings.CutPrefix(line, "!")
	glob, startsWithSlash := strings.CutPrefix(glob, "/")
	glob, onlyDirectory := strings.CutSuffix(glob, "/")
	matches, err := compileGlob(glob, foldsCase)
	if err != nil {
		return Rule{}, err
	}
	return Rule{
		matches:       matches,
		cost:          costOf(glob),
		isNegated:     isNegated,
		isAnchored:    startsWithSlash || strings.Contains(glob, "/"),
		onlyDirectory: onlyDirectory,
	}, nil
}

// costOf counts a glob that is one comparison of strings as one step.
func costOf(glob string) int {
	if isPlain(strings.TrimPrefix(glob, "*")) {
		return 1
	}
	return len(glob)
}

// Selects reports whether the rule matches anything without a !.
func (r Rule) Selects() bool { return r.matches != nil && !r.isNegated }

// Rules are lines of which the last that matches decides.
type Rules []Rule

// Parse reads an ignore file. Like ripgrep, it goes on past a line that is malformed.
func Parse(content string) Rules {
	const byteOrderMark = "\uFEFF"
	var rules Rules
	for line := range strings.Lines(strings.TrimPrefix(content, byteOrderMark)) {
		rule, err := ParseRule(strings.TrimRight(line, "\r\n"), false)
		if err == nil && rule.matches != nil {
			rules = append(rules, rule)
		}
	}
	return rules
}

// Cost bounds the steps that Match takes for each byte of a name.
func (rules Rules) Cost() int {
	cost := 0
	for _, rule := range rules {
		cost += rule.cost
	}
	return cost
}

// Match judges a name that is relative to the directory of the rules.
func (rules Rules) Match(name string, isDir bool) Verdict {
	lastPart := path.Base(name)
	for _, rule := range slices.Backward(rules) {
		if rule.matches == nil || rule.onlyDirectory && !isDir {
			continue
		}
		subject := lastPart
		if rule.isAnchored {
			subject = name
		}
		if !rule.matches(subject) {
			continue
		}
		if rule.isNegated {
			return Negated
		}
		return Matched
	}
	return Unmatched
}
