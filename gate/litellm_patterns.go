package gate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/sinksafe/sinksafe/internal/data"
)

// inDoubtKey marks, among the leaves, arguments whose paths LiteLLM could be misled about.
const inDoubtKey = ""

// collectLeaves files each scalar under its path, as LiteLLM does.
func collectLeaves(leaves map[string][]*data.Value, path string, v *data.Value) {
	if v.Kind != data.Object && v.Kind != data.Array {
		leaves[path] = append(leaves[path], v)
	}
	for i, item := range v.Items {
		next := strings.TrimPrefix(path+"."+item.Key, ".")
		if v.Kind == data.Array {
			next = path + "[]"
		} else if item.Key == "" || strings.ContainsAny(item.Key, ".[") || len(next) > 1024 {
			next = inDoubtKey
			leaves[next] = append(leaves[next], v)
		}
		collectLeaves(leaves, next, &v.Items[i])
	}
}

// unicodeClass matches what Python applies to all of Unicode, and Go to ASCII alone.
var unicodeClass = regexp.MustCompile(`\\[wWdDsSbB]|\(\?[a-z]*i`)

// matches decides doubt against the call: an allow rule does not match, and a deny rule does.
func (r liteRule) matches(leaves map[string][]*data.Value) bool {
	doubt := leaves[inDoubtKey] != nil
	for _, p := range r.patterns {
		if leaves[p.path] == nil && !doubt {
			return false
		}
		// An object in a list of strings is filed under another path, which no pattern sees.
		for path := range leaves {
			doubt = doubt || len(path) > len(p.path) && strings.HasPrefix(path, p.path) && strings.ContainsRune(".[", rune(path[len(p.path)]))
		}
		for _, v := range leaves[p.path] {
			text, certain := pythonText(v)
			odd := strings.ContainsFunc(text, func(c rune) bool { return c > unicode.MaxASCII || c == '\v' || 0x1C <= c && c <= 0x1F })
			if !certain || odd && unicodeClass.MatchString(p.pattern.String()) {
				doubt = true
			} else if !p.pattern.Match(text) {
				return false
			}
		}
	}
	return !doubt || !r.allows
}

// plainFloat matches the decimals that Python prints as they were written.
var plainFloat = regexp.MustCompile(`\A(?:0|-?[1-9][0-9]*|-?(?:0\.0{0,3}[1-9]|[1-9][0-9]*\.[0-9])(?:[0-9]*[1-9])?|-?[0-9]+\.0)\z`)

// pythonText returns what Python's str makes of a value.
func pythonText(v *data.Value) (text string, certain bool) {
	switch v.Kind {
	case data.Null:
		return "None", true
	case data.Bool:
		return strings.ToUpper(v.Text[:1]) + v.Text[1:], true
	case data.Number:
		if text = v.Text; strings.Contains(text, ".") && !strings.ContainsAny(text, "eE") {
			if text = strings.TrimRight(text, "0"); strings.HasSuffix(text, ".") {
				text += "0"
			}
			return text, len(text) <= 16 && plainFloat.MatchString(text)
		}
		return text, plainFloat.MatchString(text)
	}
	return v.Text, true
}

// globLike matches a * after a plain character, which repeats only that character.
var globLike = regexp.MustCompile(`(?:^|[^\\])[\w:/-]\*`)

func (l *liteLLM) traps() (traps []string) {
	for i, r := range l.rules {
		report := func(format string, args ...any) {
			traps = append(traps, fmt.Sprintf("line %d: rule %s: ", r.line, r.id)+fmt.Sprintf(format, args...))
		}
		if globLike.MatchString(r.name) {
			report("%s looks like a glob, but is a regular expression; for any text, write .*", r.name)
		}
		if slices.ContainsFunc(l.rules[:i], func(earlier liteRule) bool { return earlier.id == r.id }) {
			report("an earlier rule has this id, and LiteLLM would mix up their patterns")
		}
		if r.patterns != nil && !r.conditional() {
			report("it has no tool_name, so its patterns are ignored")
		}
		if !r.allows || !r.conditional() {
			continue
		}
		undoes := func(later liteRule) bool {
			return later.allows && !later.conditional() && (later.name == r.name || later.covers(strings.Trim(r.name, "^$")))
		}
		if j := slices.IndexFunc(l.rules[i+1:], undoes); j >= 0 {
			report("a call that fails its patterns is then allowed by the rule %s", l.rules[i+1+j].id)
		} else if l.allows && !slices.ContainsFunc(l.rules[i+1:], func(later liteRule) bool { return !later.allows && later.covers(strings.Trim(r.name, "^$")) }) {
			report("a call that fails its patterns is then allowed by default_action")
		}
	}
	return traps
}
