// Package argv reads the constant line of a param.Command, and fills its slots. The line is the
// developer's; one that a model wrote is for package command.
//
// Start reading at [Parse]. [RunsSlot] is the lint against lines such as "sh -c {}".
package argv

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const (
	slot        = "{}"
	quotes      = `'"`
	shellSyntax = "|&;<>$`"
)

var (
	quotedText = regexp.MustCompile(`'[^']*'|"[^"]*"`)
	rawWord    = regexp.MustCompile(`(?:` + quotedText.String() + `|\S)+`)
)

// A Word is a constant argument or a slot.
type Word struct {
	Text   string // without its quotes
	IsSlot bool
}

// Parse splits a line at spaces outside quotes. The first word is a constant, the program.
func Parse(line string) ([]Word, error) {
	var words []Word
	for _, raw := range rawWord.FindAllString(line, -1) {
		word, err := parseWord(raw)
		if err != nil {
			return nil, err
		}
		words = append(words, word)
	}
	hasProgram := len(words) > 0 && !words[0].IsSlot && words[0].Text != ""
	if !hasProgram {
		return nil, errors.New("it must start with a program")
	}
	return words, nil
}

func parseWord(raw string) (Word, error) {
	if raw == slot {
		return Word{Text: slot, IsSlot: true}, nil
	}
	// A letter stands in for each quoted part, so that the parts around it do not join.
	outsideQuotes := quotedText.ReplaceAllString(raw, "q")
	switch {
	case strings.Contains(outsideQuotes, slot):
		return Word{}, fmt.Errorf("in %s, the slot must be a whole argument", raw)
	case strings.ContainsAny(outsideQuotes, quotes):
		return Word{}, errors.New("a quote is not closed")
	case strings.ContainsAny(outsideQuotes, shellSyntax):
		return Word{}, fmt.Errorf("no shell will read %s; put it in quotes to pass it as text", raw)
	}
	return Word{Text: quotedText.ReplaceAllStringFunc(raw, unquote)}, nil
}

func unquote(quoted string) string { return quoted[1 : len(quoted)-1] }

// CountSlots returns how many of the words are slots.
func CountSlots(words []Word) int {
	slots := 0
	for _, word := range words {
		if word.IsSlot {
			slots++
		}
	}
	return slots
}

// Fill returns the program and its arguments, given one value for each slot.
func Fill(words []Word, values []string) []string {
	args := make([]string, len(words))
	next := 0
	for i, word := range words {
		if word.IsSlot {
			args[i] = values[next]
			next++
		} else {
			args[i] = word.Text
		}
	}
	return args
}
