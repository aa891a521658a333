package ignore

import (
	"errors"
	"regexp"
	"strings"
)

// isPlain reports whether a glob has no character that can have a meaning.
func isPlain(glob string) bool { return !strings.ContainsAny(glob, `*?[]{}\`) }

var (
	errUnclosed = errors.New("it has a [, a { or a backslash that nothing follows or closes")

	// class matches a bracket expression. A ] at its start is a member.
	class = regexp.MustCompile(`\A\[([!^]?)(\][^\]]*|[^\]]+)\]`)

	// A backslash or a [ in a class is a member too.
	classQuoter = strings.NewReplacer(`\`, `\\`, `[`, `\[`, `]`, `\]`)
)

// compileGlob returns the test for a glob of ripgrep's, in which only ** matches a slash.
func compileGlob(glob string, foldsCase bool) (func(string) bool, error) {
	if !foldsCase { // most lines of an ignore file need no regular expression
		suffix, hasStar := strings.CutPrefix(glob, "*")
		switch {
		case !isPlain(suffix):
		case !hasStar:
			return func(name string) bool { return name == glob }, nil
		case !strings.Contains(suffix, "/"):
			return func(name string) bool { return strings.HasSuffix(name, suffix) && !strings.Contains(name, "/") }, nil
		}
	}
	expression, err := translate(glob)
	if err != nil {
		return nil, err
	}
	if foldsCase {
		expression = "(?i)" + expression
	}
	compiled, err := regexp.Compile(`(?s)\A` + expression + `\z`)
	if err != nil {
		return nil, errors.New("it has a range that runs backwards, or is too large")
	}
	return compiled.MatchString, nil
}

// translate writes a glob as a regular expression.
func translate(glob string) (string, error) {
	var expression strings.Builder
	openBraces := 0
	startsPart := true
	for glob != "" {
		token, meaning := nextToken(glob, startsPart, openBraces > 0)
		switch token {
		case "":
			return "", errUnclosed
		case "{":
			openBraces++
		case "}":
			openBraces = max(openBraces-1, 0)
		}
		expression.WriteString(meaning)
		glob = glob[len(token):]
		startsPart = strings.HasSuffix(token, "/") || meaning == "(?:" || meaning == "|"
	}
	if openBraces > 0 {
		return "", errUnclosed
	}
	return expression.String(), nil
}

// nextToken returns the start of a glob, and the regular expression for it. Both are empty if
// the glob is malformed.
func nextToken(glob string, startsPart, inBraces bool) (token, meaning string) {
	endsAfterStars := glob == "**" || inBraces && (strings.HasPrefix(glob, "**,") || strings.HasPrefix(glob, "**}"))
	switch {
	case startsPart && strings.HasPrefix(glob, "**/"):
		return "**/", "(?:.*/)?"
	case startsPart && endsAfterStars:
		return "**", ".*"
	case glob[0] == '*':
		return "*", "[^/]*"
	case glob[0] == '?':
		return "?", "[^/]"
	case glob[0] == '{':
		return "{", "(?:"
	case glob[0] == ',' && inBraces:
		return ",", "|"
	case glob[0] == '}' && inBraces:
		return "}", ")"
	case glob[0] == '[':
		return nextClass(glob)
	case glob == `\`:
		return "", ""
	case glob[0] == '\\':
		return glob[:2], regexp.QuoteMeta(glob[1:2])
	}
	return glob[:1], regexp.QuoteMeta(glob[:1])
}

func nextClass(glob string) (token, meaning string) {
	match := class.FindStringSubmatch(glob)
	if match == nil {
		return "", ""
	}
	members := classQuoter.Replace(match[2])
	if match[1] != "" {
		return match[0], "[^" + members + "]"
	}
	return match[0], "[" + members + "]"
}
