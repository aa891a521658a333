package markdown

import (
	"regexp"
	"strings"
)

// A texKind says what a command of KaTeX or MathJax can do besides typesetting.
type texKind uint8

const (
	texHarmless   texKind = iota
	texLink               // it links to its argument, or loads it
	texAttribute          // its first argument becomes an attribute, such as style
	texStyle              // its arguments become part of a style
	texColour             // its argument becomes the value of one property
	texDefinition         // it defines a macro, and has a plain form that is easy to judge
	texMacro              // it is a macro of MathJax that gives one argument another
	texForbidden          // it renames or rearranges commands, or brings in new ones
)

var texKinds = kindsByName(map[texKind]string{
	texLink:       "href url includegraphics",
	texAttribute:  "htmlClass htmlId htmlStyle htmlData class cssId style data",
	texStyle:      "bbox fcolorbox definecolor unicode",
	texColour:     "color textcolor colorbox rowcolor columncolor cellcolor enclose cancel bcancel xcancel cancelto",
	texDefinition: "def gdef newcommand renewcommand providecommand",
	texMacro:      "skew",
	texForbidden: `let futurelet edef xdef expandafter noexpand csname catcode TextOrMath
		newenvironment renewenvironment newtagform renewtagform
		DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP
		DeclarePairedDelimiters DeclarePairedDelimitersX DeclarePairedDelimitersXPP
		require Require setOptions mmlToken`,
})

func kindsByName(namesByKind map[texKind]string) map[string]texKind {
	kinds := map[string]texKind{}
	for kind, names := range namesByKind {
		for name := range strings.FieldsSeq(names) {
			kinds[name] = kind
		}
	}
	return kinds
}

// texCommand reads the name that follows a backslash at i, and returns its kind and its end.
func (w *window) texCommand(i int) (texKind, int) {
	const longestName = 32
	end := i
	for isLetter(w.at(end)) && end-i < longestName {
		end++
	}
	kind := texKinds[w.text[i:end]]
	if kind == texHarmless && w.at(end) == '@' && isLetter(w.at(end+1)) {
		return texForbidden, end // one of KaTeX's own, such as \@firstoftwo
	}
	return kind, end
}

// A plain argument has no parenthesis, semicolon or backslash, so it cannot spell url( or end
// a property. A plain definition has no delimited or optional argument, from which MathJax
// could take a lone backslash and put it before a name.
const (
	plainOption   = `\[[-A-Za-z0-9#.,:!=% ]*\]`
	plainArgument = `\{[-A-Za-z0-9#.,! ]*\}`
	anyArgument   = ` *\{([^{}]*)\}`
)

var (
	plainColour     = regexp.MustCompile(`\A *(?:` + plainOption + ` *)?` + plainArgument)
	plainOptionOnly = regexp.MustCompile(`\A *(?:` + plainOption + ` *)?\{`)
	plainDef        = regexp.MustCompile(`\A *\\[A-Za-z]+ *(?:#[1-9])*\{`)
	plainNewcommand = regexp.MustCompile(`\A *(?:\{\\[A-Za-z]+\}|\\[A-Za-z]+) *(?:\[[0-9]\] *)?\{`)
	plainEnclose    = regexp.MustCompile(`\A *` + plainArgument + ` *(?:` + plainOption + ` *)?\{`)
	firstArgument   = regexp.MustCompile(`\A` + anyArgument)
	imageArguments  = regexp.MustCompile(`\A *(\[[^\[\]{}]*\])?` + anyArgument)
	plainImageSize  = regexp.MustCompile(`\A\[[A-Za-z0-9=, ]*(?:\.[0-9][A-Za-z0-9=, ]*)*\]\z`)
)

// plainForms has, by a command's name, what must follow it for it to be kept.
var plainForms = map[string]*regexp.Regexp{
	"color": plainColour, "textcolor": plainColour, "colorbox": plainColour,
	"rowcolor": plainColour, "columncolor": plainColour, "cellcolor": plainColour,
	"cancel": plainOptionOnly, "bcancel": plainOptionOnly, "xcancel": plainOptionOnly, "cancelto": plainOptionOnly,
	"enclose": plainEnclose, "bbox": plainOptionOnly, "unicode": plainOptionOnly,
	"fcolorbox":   regexp.MustCompile(`\A(?: *\{#?[A-Za-z0-9]+\}){2}`),
	"definecolor": regexp.MustCompile(`\A(?: *` + plainArgument + `){3}`),
	"def":         plainDef, "gdef": plainDef,
	"newcommand": plainNewcommand, "renewcommand": plainNewcommand, "providecommand": plainNewcommand,
}

// maxPlainForm is how much of what follows a command is compared with its plain form.
const maxPlainForm = 128

func hasPlainForm(name, rest string) bool {
	if strings.HasSuffix(name, "cancel") && !strings.HasPrefix(strings.TrimSpace(rest), "[") {
		return strings.TrimSpace(rest) != "" // \cancel x has no option
	}
	return plainForms[name].MatchString(rest[:min(len(rest), maxPlainForm)])
}

// separatedParameter matches a macro's parameter, and what follows it if that is no argument for
// a command in its place.
var separatedParameter = regexp.MustCompile(`\A#[1-9] *[-}^_,+=)|&/<>\\]`)

// keepsArgumentsApart reports whether a definition, from after its command on, makes a macro that
// cannot give one of its arguments another. Macros may outlive their answer.
func keepsArgumentsApart(name, rest string) bool {
	head := plainForms[name].FindString(rest)
	if !strings.ContainsAny(head, "#[") {
		return true
	}
	const maxBody = 512
	body := rest[len(head):]
	braces := 1
	for i := 0; i < min(len(body), maxBody); i++ {
		switch body[i] {
		case '\\':
			i++
		case '%':
			return false
		case '{':
			braces++
		case '}':
			braces--
			if braces == 0 {
				return true
			}
		case '#':
			parameter := separatedParameter.FindString(body[i:])
			if endsBody := braces == 1 && strings.HasSuffix(parameter, "}"); parameter == "" || endsBody {
				return false
			}
		}
	}
	return false
}

// wordJoiner does not show. After a backslash, it keeps the name that follows from being a command.
const wordJoiner = "\u2060"

// isArmedCommand reports whether the name at i, after a backslash, could do harm in text that is
// no formula here, but may be one to a client.
func (w *window) isArmedCommand(i int) bool {
	kind, end := w.texCommand(i)
	if kind != texColour {
		return kind != texHarmless
	}
	argumentEnd := end
	for argumentEnd-end < maxPlainForm && !endsLine(w.at(argumentEnd)) && w.at(argumentEnd-1) != '}' {
		argumentEnd++
	}
	return !hasPlainForm(w.text[i:end], w.text[end:argumentEnd])
}

// disarmTeX puts a word joiner into each command for which isArmedCommand holds.
func disarmTeX(text string) string {
	whole := wholeWindow(text)
	var out strings.Builder
	copied := 0
	for i := range len(text) {
		if text[i] == '\\' && whole.isArmedCommand(i+1) {
			out.WriteString(text[copied : i+1])
			out.WriteString(wordJoiner)
			copied = i + 1
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// hasMathOpener reports whether decoded text has anything at which a client could start a formula.
func hasMathOpener(text string) bool {
	return strings.Contains(text, "$") ||
		strings.Contains(text, texParens.opener) ||
		strings.Contains(text, texBrackets.opener) ||
		strings.Contains(text, `\begin`)
}
