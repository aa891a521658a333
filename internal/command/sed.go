package command

import (
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// A script for sed can read and write files (r, R, w, W, and the w of s) and start programs (e, and
// the e of s). This file accepts a part of the language that has none of those, and that the seds
// of GNU, BusyBox and the BSDs all split into the same commands. It leaves out what takes the rest
// of a line as text (a, c, i, comments and labels), since they differ on where that ends.

// SedScript is the rule for a script that only prints what it reads, changed or not.
func SedScript() Arg { return Arg{Kind: Text, Accept: acceptSedScript, identity: "a script for sed"} }

// maxSedScriptBytes fits the buffer of the BSDs' sed, which would read a longer script in pieces.
const maxSedScriptBytes = 2000

const (
	sedBlanks     = " \t"
	sedSeparators = ";\n"
	sedDelimiters = "/|#,:@!%;~_="
)

// Each of these matches at the start of what is left of a script.
var (
	sedLineNumber   = regexp.MustCompile(`\A(?:[0-9]+(?:~[0-9]+)?|[+~][0-9]+|\$)`)
	sedAddressFlags = regexp.MustCompile(`\A[IM]*`)
	sedPlainCommand = regexp.MustCompile(`\A(?:[dgGhHlnNpPxz=}]|[qQ] ?[0-9]*)`)
	sedReplaceFlags = regexp.MustCompile(`\A[gpiImM0-9]*`)
	sedNamedClass   = regexp.MustCompile(`\A\[:[a-z]+:\]`)
	sedOpensElement = regexp.MustCompile(`\A\[[.:=]`)
)

// readSed takes the first operand as the script, unless an option gives one.
func (in *invocation) readSed(args []string) error {
	operands, err := in.readOptions(args)
	if err != nil {
		return err
	}
	if in.program.installed.hasSandbox { // GNU's own guard, as a second layer
		in.head = append(in.head, "--sandbox")
	}
	if in.has("-e", "--expression") {
		return in.readOperands(operands, nil)
	}
	return in.readOperands(operands, in.program.operands)
}

func acceptSedScript(script string) (string, error) {
	if len(script) > maxSedScriptBytes {
		return "", refuse.TooLarge("the script of sed", maxSedScriptBytes)
	}
	s := sedScanner{rest: script}
	for {
		s.skipAll(sedBlanks + sedSeparators)
		if s.rest == "" {
			return script, nil
		}
		start := s.rest
		if !s.skipAddresses() || !s.skipCommand() {
			return "", refuse.New(sinksafe.CodeInvalidValue, "sed cannot take %s; it may pick lines by number or /pattern/, "+
				"and use p, d, q, =, n, s/a/b/ and { }, but cannot edit, write or run anything", refuse.Quote(start))
		}
	}
}

// A sedScanner holds what is left of a script. Its methods report whether they found what they skip.
type sedScanner struct{ rest string }

func (s *sedScanner) skipAll(characters string) { s.rest = strings.TrimLeft(s.rest, characters) }

func (s *sedScanner) skip(prefix string) bool {
	rest, found := strings.CutPrefix(s.rest, prefix)
	s.rest = rest
	return found
}

func (s *sedScanner) skipMatch(expression *regexp.Regexp) bool {
	match := expression.FindString(s.rest)
	s.rest = s.rest[len(match):]
	return match != ""
}

// skipAddresses skips up to two addresses, and a ! after them.
func (s *sedScanner) skipAddresses() bool {
	if !s.skipAddress() {
		return false
	}
	if s.skip(",") && !s.skipAddress() {
		return false
	}
	s.skip("!")
	s.skipAll(sedBlanks)
	return true
}

// skipAddress skips an address, if there is one, with the blanks around it.
func (s *sedScanner) skipAddress() bool {
	s.skipAll(sedBlanks)
	isPattern := strings.HasPrefix(s.rest, "/") || s.skip(`\`)
	if isPattern {
		delimiter, found := s.skipDelimiter()
		if !found || !s.skipPattern(delimiter) {
			return false
		}
		s.skipMatch(sedAddressFlags)
	} else {
		s.skipMatch(sedLineNumber)
	}
	s.skipAll(sedBlanks)
	return true
}

// skipCommand skips a command, which must end where it stops.
func (s *sedScanner) skipCommand() bool {
	switch {
	case s.skip("{"):
		return true
	case s.skip("s"):
		delimiter, found := s.skipDelimiter()
		if !found || !s.skipPattern(delimiter) || !s.skipReplacement(delimiter) {
			return false
		}
		s.skipMatch(sedReplaceFlags)
	case !s.skipMatch(sedPlainCommand):
		return false
	}
	s.skipAll(sedBlanks)
	return s.rest == "" || strings.ContainsAny(s.rest[:1], sedSeparators+"}")
}

func (s *sedScanner) skipDelimiter() (delimiter string, found bool) {
	if s.rest == "" {
		return "", false
	}
	delimiter = s.rest[:1]
	s.rest = s.rest[1:]
	return delimiter, strings.Contains(sedDelimiters, delimiter)
}

// skipPattern skips a regular expression and the delimiter after it.
func (s *sedScanner) skipPattern(delimiter string) bool {
	for !s.skip(delimiter) {
		if strings.HasPrefix(s.rest, "[") {
			if !s.skipBracket(delimiter) {
				return false
			}
		} else if !s.skipCharacter() {
			return false
		}
	}
	return true
}

// skipReplacement skips the text of an s and the delimiter after it.
func (s *sedScanner) skipReplacement(delimiter string) bool {
	for !s.skip(delimiter) {
		if !s.skipCharacter() {
			return false
		}
	}
	return true
}

// skipCharacter skips a byte, with any backslash before it. It must not end the line.
func (s *sedScanner) skipCharacter() bool {
	s.skip(`\`)
	if s.rest == "" || s.rest[0] == '\n' {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

// skipBracket skips a bracket expression, in which a delimiter is plain. BusyBox ends one at
// the ] of a named class, and then takes a [ or a delimiter for what it is outside.
func (s *sedScanner) skipBracket(delimiter string) bool {
	s.skip("[")
	s.skip("^")
	s.skip("]") // here it is a member
	isAfterClass := false
	for !s.skip("]") {
		if s.skipMatch(sedNamedClass) {
			isAfterClass = true
			continue
		}
		if s.rest == "" || s.rest[0] == '\n' || sedOpensElement.MatchString(s.rest) {
			return false
		}
		if isAfterClass && strings.ContainsAny(s.rest[:1], "["+delimiter) {
			return false
		}
		s.rest = s.rest[1:]
	}
	return true
}
