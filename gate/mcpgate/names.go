package mcpgate

import (
	"regexp"
	"strings"
)

// separator stands between an upstream's name and its tool's.
const separator = "__"

// maxNameBytes is the longest name that every provider takes.
const maxNameBytes = 64

var (
	// portableName is what OpenAI, Anthropic and Gemini all take. Only Gemini minds the first character.
	portableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`)
	notPortable  = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
	// upstreamName has no separator in it or at its end, so two upstreams cannot offer one name.
	upstreamName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*(_[A-Za-z0-9-]+)*$`)
)

// portable returns a name as it is if providers take it, and otherwise a spelling that they do,
// which ends in a hash of the name. So it never depends on what other tools there are, and a rule
// cannot slip from one tool to another when a server adds some.
func portable(name string) string {
	if portableName.MatchString(name) {
		return name
	}
	const hashDigits = 8
	suffix := "_" + hashOf(name)[:hashDigits]

	spelt := notPortable.ReplaceAllString(name, "_")
	if strings.IndexAny(spelt, "0123456789-") == 0 {
		spelt = "_" + spelt
	}
	room := maxNameBytes - len(suffix)
	return spelt[:min(len(spelt), room)] + suffix
}
