package mcpgate

import (
	"errors"
	"slices"
	"strings"
)

// ErrMalformed says that a server's answer could not be read. A transport that knows which call
// it was for gives this as the Error of that call's response, and so spares the other calls.
var ErrMalformed = errors.New("its answer is not valid MCP")

var errTooLarge = errors.New("its answer has more than 16 MiB")

// The SDK exports none of its errors for these, so they are known by their words.
var (
	wordsOfTooLarge  = []string{"maximum line length", "SSE event exceeded", "body too large"}
	wordsOfMalformed = []string{"unmarshal", "failed to decode", "invalid character", "unrecognized content type"}
)

// whyUnreadable returns errTooLarge, ErrMalformed, or nil if a call has failed for another reason.
func whyUnreadable(err error) error {
	says := func(words string) bool { return strings.Contains(err.Error(), words) }
	switch {
	case slices.ContainsFunc(wordsOfTooLarge, says):
		return errTooLarge
	case errors.Is(err, ErrMalformed) || slices.ContainsFunc(wordsOfMalformed, says):
		return ErrMalformed
	}
	return nil
}
