package catalog

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/typo"
)

// MatchesGlob reports whether a tool's name fits a glob, in which * stands for any text.
func MatchesGlob(glob, name string) bool {
	prefix, afterStar, hasStar := strings.Cut(glob, "*")
	if !hasStar {
		return name == glob
	}
	rest, found := strings.CutPrefix(name, prefix)
	if !found {
		return false
	}
	literals := strings.Split(afterStar, "*")
	last := len(literals) - 1
	for _, literal := range literals[:last] {
		_, rest, found = strings.Cut(rest, literal)
		if !found {
			return false
		}
	}
	return strings.HasSuffix(rest, literals[last])
}

func isGlob(name string) bool { return strings.Contains(name, "*") }

// CheckName takes a glob, or a name that no tool has, from a rule that covers some tools. It
// returns an error if that is a typo for a tool which the rule does not cover.
//
// restricts says that the rule can stop a call. A typo in one that only allows does no harm, so
// there only a difference of letter case is an error.
func (c *Catalog) CheckName(name string, covers func(tool string) bool, restricts bool) error {
	for _, tool := range c.Uncovered(covers) {
		if MatchesGlob(strings.ToLower(name), strings.ToLower(tool.Name)) {
			return fmt.Errorf("it misses the tool %s only by its letter case", tool.Name)
		}
		if !restricts {
			continue
		}
		if isGlob(name) && MatchesGlob(typo.FoldName(name), typo.FoldName(tool.Name)) {
			return fmt.Errorf("it misses the tool %s only by its punctuation", tool.Name)
		}
		if !isGlob(name) && typo.IsFor(name, tool.Name) {
			return errNoSuchTool(name, tool.Name)
		}
	}
	return nil
}

// CheckStrayName takes a name or a glob from a rule that restricts. If it fits no tool at all, it
// may be meant for one that the rule does not cover, but for a namespace or a typo.
func (c *Catalog) CheckStrayName(name string, covers func(tool string) bool) error {
	fitsSome := slices.ContainsFunc(c.tools, func(tool Tool) bool { return MatchesGlob(name, tool.Name) })
	if fitsSome {
		return nil
	}
	check := checkStrayWord
	if isGlob(name) {
		check = checkStrayGlob
	}
	for _, tool := range c.Uncovered(covers) {
		if err := check(name, tool.Name); err != nil {
			return err
		}
	}
	return nil
}

func checkStrayWord(name, tool string) error {
	if typo.IsQualified(name, tool) || typo.IsQualified(tool, name) {
		return errNoSuchTool(name, tool)
	}
	return nil
}

func checkStrayGlob(glob, tool string) error {
	bare, hasNamespace := typo.WithoutModelsNamespace(glob)
	if hasNamespace && bare != "*" && MatchesGlob(bare, tool) {
		return fmt.Errorf("it misses the tool %s only by a namespace", tool)
	}
	for _, corrected := range typo.Corrections(glob, tool) {
		if MatchesGlob(corrected, tool) {
			return fmt.Errorf("%s fits no tool, and misses %s only by a typo", glob, tool)
		}
	}
	return nil
}

func errNoSuchTool(name, similar string) error {
	return fmt.Errorf("there is no tool %s, but there is %s", name, similar)
}
