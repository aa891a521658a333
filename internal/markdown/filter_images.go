package markdown

import (
	"strings"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

// image handles the ![ at i. An image by reference is written out inline, since renderers
// differ on which labels are equal.
func (f *filter) image(i int, startsLine bool) int {
	b, ok := f.matchBracket(i + 1)
	if !ok {
		f.emit("!", openBracketEntity)
		return i + len("![")
	}
	if t, ok := f.inlineTarget(b.close + 1); ok {
		return f.imageWithTarget(b, t, startsLine)
	}

	label, end := f.referenceLabel(b)
	if destination, ok := f.definitions[normalizeLabel(label)]; ok {
		return f.imageWithTarget(b, target{destination: destination, end: end}, startsLine)
	}
	if hasSecondBrackets := end > b.close+1; hasSecondBrackets {
		return f.unlink(b, end, startsLine, "")
	}
	// It may be no image at all, so all of it stays, as text.
	f.emit("!", openBracketEntity)
	f.filterBracketed(b, false)
	f.emit(closeBracketEntity)
	return b.close + 1
}

// referenceLabel returns the label and the end of [text][label], [label][] or [label], given
// the first brackets.
func (w *window) referenceLabel(first brackets) (label string, end int) {
	open := first.close + 1
	if w.at(open) != '[' {
		return w.textIn(first), open
	}
	second := brackets{open: open, close: w.until(open+1, "[]")}
	if w.at(second.close) != ']' {
		return w.textIn(first), open
	}
	if w.textIn(second) == "" {
		return w.textIn(first), second.close + 1
	}
	return w.textIn(second), second.close + 1
}

func (f *filter) imageWithTarget(alt brackets, t target, startsLine bool) int {
	listed := f.policy.imageURL(t.destination)
	if listed == "" {
		return f.unlink(alt, t.end, startsLine, "")
	}
	f.emit("![", escapeAlt(f.textIn(alt)), "](", f.apartFromMath(t.spell(listed, true)), ")")
	return t.end
}

var altEscaper = strings.NewReplacer(
	`\`, "&#92;",
	"[", openBracketEntity,
	"]", closeBracketEntity,
	"$", dollarEntity,
	"^", "&#94;",
	"|", `\|`,
	"<", "&lt;",
	"&", "&amp;",
	"`", "",
	"\r", "",
	"\n", " ",
)

// escapeAlt leaves nothing in an alt text that could keep a renderer from seeing the image.
func escapeAlt(alt string) string {
	if !strings.ContainsAny(alt, "\\[]|<`\n$^") && !entity.MatchString(alt) {
		return alt
	}
	cleaned := invisible.Clean(decode(alt)) // an entity can stand for a character that hides text
	return altEscaper.Replace(string(cleaned))
}
