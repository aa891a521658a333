// Package refuse builds rejections whose text stays short whatever the input.
package refuse

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe"
)

const (
	maxEcho = 60  // bytes of the model's own text
	maxList = 400 // bytes of choices
)

// New returns a rejection with a formatted reason. Text from the model goes in
// only through [Quote].
func New(code, format string, args ...any) *sinksafe.Rejection {
	return &sinksafe.Rejection{Code: code, Reason: fmt.Sprintf(format, args...)}
}

// Zero is the refusal of a proof, policy or sink that no constructor made.
func Zero() *sinksafe.Rejection {
	return &sinksafe.Rejection{
		Code:   sinksafe.CodeNoProof,
		Reason: "the application did not check this value, so it cannot be used",
		Detail: "a zero proof, policy or sink was used; look for an ignored error",
	}
}

// TooLarge is the refusal of something that is over a limit in bytes.
func TooLarge(what string, limit int64) *sinksafe.Rejection {
	return New(sinksafe.CodeTooLarge, "%s is over the limit of %d bytes", what, limit)
}

// Changed is the refusal of a name that no longer leads where it did when it was checked.
func Changed() *sinksafe.Rejection {
	return New(sinksafe.CodePathChanged, "the file changed after it was checked; try again")
}

// Quote returns the start of s as a quoted string, with unprintable characters
// escaped.
func Quote(s string) string {
	return strconv.Quote(Clip(s, maxEcho))
}

// Clip cuts s to about n bytes, between characters, and marks the cut.
func Clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n] + "…"
}

// List joins as many of the choices as fit in a short message.
func List(choices []string) string {
	size := 0
	for i, choice := range choices {
		size += len(choice) + len(", ")
		if size > maxList && i > 0 {
			return fmt.Sprintf("%s and %d more", List(choices[:i]), len(choices)-i)
		}
	}
	return Clip(strings.Join(choices, ", "), maxList)
}
