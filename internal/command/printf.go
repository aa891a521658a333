package command

import (
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// printfFormat matches the formats on which the program agrees with bash's own printf.
var printfFormat = regexp.MustCompile(`\A(?:[^%\\]|%%|%-?(?:[1-9][0-9]{0,2})?(?:\.[0-9]{1,3})?s|\\[abfnrtv\\"0-7])*\z`)

// readPrintf reads a format, and the texts that go in it.
func (in *invocation) readPrintf(args []string) error {
	operands, err := in.readOptions(args)
	if err != nil {
		return err
	}
	if len(operands) == 0 || !printfFormat.MatchString(operands[0]) {
		return refuse.New(sinksafe.CodeInvalidValue, `printf needs a format, which may have %%s, %%-20s, %%%%, \n and \t`)
	}
	takesTexts := strings.Contains(strings.ReplaceAll(operands[0], "%%", ""), "%")
	if !takesTexts { // bash ignores them, where the program would warn
		operands = operands[:1]
	}
	return in.readOperands(operands, nil)
}
