// Package toolname knows which names of tools the providers take. Start at [Portable].
package toolname

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

// maxNameBytes is the longest name that every provider takes.
const maxNameBytes = 64

var (
	// portableName is what OpenAI, Anthropic and Gemini all take. Only Gemini minds the first character.
	portableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`)
	notPortable  = regexp.MustCompile(`[^A-Za-z0-9_-]+`)
)

// IsPortable reports whether every provider takes a name.
func IsPortable(name string) bool { return portableName.MatchString(name) }

// Portable returns a name as it is if providers take it, and otherwise a spelling that they do,
// which ends in a hash of the name. So it never depends on what other tools there are, and a rule
// cannot slip from one tool to another when a server adds some.
func Portable(name string) string {
	if IsPortable(name) {
		return name
	}
	const hashBytes = 4
	sum := sha256.Sum256([]byte(name))
	suffix := "_" + hex.EncodeToString(sum[:hashBytes])

	spelt := notPortable.ReplaceAllString(name, "_")
	if strings.IndexAny(spelt, "0123456789-") == 0 {
		spelt = "_" + spelt
	}
	room := maxNameBytes - len(suffix)
	return spelt[:min(len(spelt), room)] + suffix
}
