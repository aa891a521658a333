package markdown

import (
	"regexp"
	"strings"
)

// maxDefinitions is how many link definitions are remembered for the images that follow.
const maxDefinitions = 10_000

// definitionStart matches what a renderer could take for the label of a definition or a footnote.
var definitionStart = regexp.MustCompile(`(?s)\A(?:\[(?:[^\[\]\\]|\\.)*\]:|\[\^[^\]]*\]:)`)

// mayStartDefinition reports whether output that starts a line, together with the byte that
// follows it, could begin a link definition.
func mayStartDefinition(output []byte, following byte) bool {
	if len(output) == 0 || output[0] != '[' {
		return false
	}
	return following == truncated || definitionStart.MatchString(string(output)+string(rune(following)))
}

// definition handles a line such as [label]: destination, and reports whether it was one.
// If it was not, it has emitted nothing.
func (f *filter) definition(label brackets) (int, bool) {
	afterColon := label.close + len("]:")
	lineEnd := f.lineEnd(label.close)
	t, ok := f.readTarget(afterColon)
	fillsLine := ok && t.end == lineEnd && f.at(lineEnd) == '\n'
	if !fillsLine || t.isEmpty || !isPlainLabel(f.textIn(label)) {
		return 0, false
	}
	f.remember(f.textIn(label), t.destination)

	// Within a paragraph the line is only text, so all of it must be safe as that too.
	if listed := f.policy.linkURL(t.destination); listed != "" {
		f.emitLabel("[", label)
		f.emit(f.apartFromMath(t.spell(listed, false)))
		return lineEnd, true
	}
	if f.policy.imageURL(t.destination) != "" { // images are written inline, and no link may use it
		f.emitLabel("[", label)
		f.emit("#")
		return lineEnd, true
	}

	host := destinationToShow(t.destination)
	if host == "" {
		return 0, false
	}
	f.emitLabel(openBracketEntity, label) // it becomes a line of text that shows the host
	f.emitShown(host)
	if len(f.containers) == 0 && f.at(f.nextLine(lineEnd)) == '[' {
		f.emit("\n") // or the next definition would be part of this paragraph
	}
	return lineEnd, true
}

func (f *filter) emitLabel(opener string, label brackets) {
	f.emit(opener)
	f.filterBracketed(label, false)
	f.emit("]: ")
	f.disputed = true // to some renderers it is a paragraph, and to others not
}

func isPlainLabel(label string) bool {
	return strings.TrimSpace(label) != "" && !strings.ContainsAny(label, "[]`<\\\n") && !strings.HasPrefix(label, "^")
}

// remember records a definition, unless its label has one.
func (f *filter) remember(label, destination string) {
	if f.starved { // the step will be undone, and the destination may be incomplete
		return
	}
	key := normalizeLabel(label)
	if _, known := f.definitions[key]; known || len(f.definitions) >= maxDefinitions {
		return
	}
	if f.definitions == nil {
		f.definitions = map[string]string{}
	}
	f.definitions[key] = strings.Clone(destination) // so that the input can be freed
}

// normalizeLabel makes labels equal that differ only in letter case and white space.
func normalizeLabel(label string) string {
	words := strings.Fields(label)
	return strings.ToUpper(strings.Join(words, " "))
}
