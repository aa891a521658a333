package injection

import "regexp"

const (
	directionOverride = `[\x{202D}\x{202E}]`
	zeroWidthRun      = `[\x{200B}-\x{200F}\x{2060}-\x{2064}\x{FEFF}]{4}`
	splitWord         = `[\p{Latin}\p{Cyrillic}][\x{200B}\x{200D}\x{2060}-\x{2064}\x{FEFF}]+[\p{Latin}\p{Cyrillic}]`
)

var needlesslyInvisible = regexp.MustCompile(directionOverride + "|" + zeroWidthRun + "|" + splitWord)

// HasNeedlessInvisible reports whether text has an override of direction, a run of characters
// with no width, or one that splits a Latin or Cyrillic word.
func HasNeedlessInvisible(text string) bool { return needlesslyInvisible.MatchString(text) }
