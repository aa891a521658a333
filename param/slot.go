package param

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// slot marks where a value goes in a constant.
const slot = "{}"

func wrongCount(got, want int) error {
	return refuse.New(sinksafe.CodeInvalidValue, "%d values were given for %d slots", got, want)
}

// invalid refuses the value at index i.
func invalid(i int, reason string) error {
	return refuse.New(sinksafe.CodeInvalidValue, "value %d %s", i+1, reason)
}

// checkText refuses what the next layer would cut short or alter.
func checkText(i int, value string) error {
	if strings.Contains(value, "\x00") || !utf8.ValidString(value) {
		return invalid(i, "has a NUL or invalid UTF-8")
	}
	return nil
}

// inSlot returns a copy of a rule's rejection that says which value it is about.
// Any other error is returned as it is.
func inSlot(i int, err error) error {
	rejection, ok := errors.AsType[*sinksafe.Rejection](err)
	if !ok {
		return err
	}
	named := *rejection
	named.Reason = fmt.Sprintf("value %d: %s", i+1, rejection.Reason)
	return &named
}
