package markdown

import (
	"regexp"
	"strings"
)

// A texJudge applies the policy to the formulas of one answer.
//
// A macro can part a command from the argument that was checked, and give it another. So an
// answer may have macros, or commands whose arguments matter, but not both: the first wins.
type texJudge struct {
	policy      *Policy
	keptMacro   bool
	keptChecked bool
}

// A texPiece is a part of a formula that has been judged.
type texPiece struct {
	text  string
	isURL bool // it is listed, and must stay as it is
}

// judge returns tex without what could link to or load anything unlisted.
func (j *texJudge) judge(tex string) []texPiece {
	whole := wholeWindow(tex)
	var pieces []texPiece
	copied := 0
	for i := 0; i < len(tex); {
		if tex[i] != '\\' {
			i++
			continue
		}
		isLineBreak := whole.at(i+1) == '\\'
		if isLineBreak {
			i += len(`\\`)
			if kind, _ := whole.texCommand(i); kind != texHarmless { // markdown would make \\href into \href
				pieces = append(pieces, texPiece{text: tex[copied:i] + " "})
				copied = i
			}
			continue
		}

		kind, nameEnd := whole.texCommand(i + 1)
		name := tex[i+1 : nameEnd]
		if j.keeps(kind, name, tex[nameEnd:]) {
			i = nameEnd
			continue
		}
		replacement, used := j.replace(kind, name, tex[nameEnd:])
		pieces = append(pieces, texPiece{text: tex[copied:i]})
		pieces = append(pieces, replacement...)
		i = nameEnd + used
		copied = i
	}
	return append(pieces, texPiece{text: tex[copied:]})
}

// judgeToString is judge for TeX that no client reads as markdown.
func (j *texJudge) judgeToString(tex string) string {
	var out strings.Builder
	for _, piece := range j.judge(tex) {
		out.WriteString(piece.text)
	}
	return out.String()
}

// keeps reports whether a command stays as it is, given the rest of the formula.
func (j *texJudge) keeps(kind texKind, name, rest string) bool {
	switch {
	case kind == texHarmless:
		return true
	case kind == texColour:
		return hasPlainForm(name, rest)
	case kind == texStyle && !j.keptMacro && hasPlainForm(name, rest):
		j.keptChecked = true
		return true
	case kind == texDefinition && !j.keptChecked && hasPlainForm(name, rest) && keepsArgumentsApart(name, rest),
		kind == texMacro && !j.keptChecked:
		j.keptMacro = true
		return true
	default:
		return false
	}
}

// replace returns what stands for a command, and for how much of the rest of the formula.
func (j *texJudge) replace(kind texKind, name, rest string) ([]texPiece, int) {
	if name == "includegraphics" {
		if groups := imageArguments.FindStringSubmatch(rest); groups != nil {
			return j.image(groups[1], groups[2]), len(groups[0])
		}
	} else if groups := firstArgument.FindStringSubmatch(rest); groups != nil {
		switch kind {
		case texLink:
			return j.link(name, groups[1]), len(groups[0])
		case texAttribute: // its second argument is what it shows
			return []texPiece{{text: "{}"}}, len(groups[0])
		}
	}
	return []texPiece{{text: `\texttt{` + name + `}`}}, 0
}

// link handles \href{destination} and \url{destination}. An unlisted one shows its host.
func (j *texJudge) link(name, destination string) []texPiece {
	destination = decodeTeXURL(destination)
	if listed := j.policy.linkURL(destination); listed != "" && !j.keptMacro {
		return j.withURL(`\`+name, listed)
	}
	shown := destinationToShow(destination)
	if shown == "" {
		return []texPiece{{text: "{}"}}
	}
	return []texPiece{{text: `\texttt{(` + strings.ReplaceAll(shown, "_", `\_`) + `)}`}}
}

var altOption = regexp.MustCompile(`\balt *= *([\pL\pN ]+)`)

// image handles \includegraphics[options]{destination}. An unlisted one becomes its alt text.
func (j *texJudge) image(options, destination string) []texPiece {
	listed := j.policy.imageURL(decodeTeXURL(destination))
	if listed != "" && !j.keptMacro {
		return j.withURL(`\includegraphics`+plainImageSize.FindString(options), listed)
	}
	if groups := altOption.FindStringSubmatch(options); groups != nil {
		return []texPiece{{text: `\text{` + groups[1] + `}`}}
	}
	return []texPiece{{text: "{}"}}
}

func (j *texJudge) withURL(command, listed string) []texPiece {
	j.keptChecked = true
	return []texPiece{{text: command + "{"}, {text: encodeTeXURL(listed), isURL: true}, {text: "}"}}
}

var (
	texURLEscape  = regexp.MustCompile(`\\([#$%&~_^])`)
	texURLEscaper = strings.NewReplacer("{", "%7B", "}", "%7D", "$", "%24", "^", "%5E", "*", "%2A")
)

func decodeTeXURL(written string) string {
	return texURLEscape.ReplaceAllString(strings.TrimSpace(written), "$1")
}

// encodeTeXURL spells a URL so that neither TeX nor markdown finds anything in it.
func encodeTeXURL(listed string) string { return texURLEscaper.Replace(encodeURL(listed)) }
