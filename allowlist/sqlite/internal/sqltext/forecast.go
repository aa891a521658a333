package sqltext

import (
	"regexp"
	"strconv"
)

// forecasts returns guards for the arguments by which one call can make a huge value of small ones.
// A guard on the value itself would come too late.
func (t Text) forecasts(growths []span, maxBytes int) ([]guard, error) {
	var guards []guard
	for _, growth := range growths {
		name := growth.first
		if !t.isCall(name) || t.callAt(name) != growth {
			continue
		}
		args := t.items(name + 1)
		switch t.tokens[name].text {
		case "replace":
			call := t.weighed(searchCall{kind: replacement, subject: args[0], pattern: args[len(args)-1]})
			guards = append(guards, guard{span: call.subject, search: &call})
		case "printf", "format":
			widths, err := t.widthGuards(args, maxBytes)
			if err != nil {
				return nil, err
			}
			guards = append(guards, widths...)
		}
	}
	return guards, nil
}

// conversion matches one of printf's, with its width, its precision and its letter.
var conversion = regexp.MustCompile(`(?s)%[-+ #!0,]*(\*|\d*)(?:\.(\*|\d*))?l{0,2}(.?)`)

// widthGuards returns a guard for each argument of printf that a star takes as a width or a precision.
func (t Text) widthGuards(args []span, maxBytes int) ([]guard, error) {
	format, isLiteral := t.literal(args[0])
	if !isLiteral {
		return nil, ErrOpenFormat
	}
	var guards []guard
	next := 1
	for _, parts := range conversion.FindAllStringSubmatch(format, -1) {
		for _, width := range parts[1:3] {
			number, _ := strconv.ParseFloat(width, 64) // zero for a star or for nothing
			if number > float64(maxBytes) {
				return nil, ErrWideFormat
			}
			if width == "*" && next < len(args) {
				guards = append(guards, guard{span: args[next], isWidth: true})
				next++
			}
		}
		takesArgument := parts[3] != "%" && parts[3] != "n"
		if takesArgument {
			next++
		}
	}
	return guards, nil
}
