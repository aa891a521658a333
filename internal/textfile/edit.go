package textfile

import (
	"bytes"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/marker"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// These bound the memory that replacing every match can take.
const (
	maxMatches    = 100_000
	maxAddedBytes = 64 << 20
)

// An Edit replaces a piece of a file's text, as a model has seen it.
//
// Only what differs between Old and New is written. All else keeps its bytes, and so its line
// endings, its secrets and whatever is not valid UTF-8.
type Edit struct {
	Old, New   string
	ReplaceAll bool
	Mask       Masker
}

// Edited is the result of an [Edit].
type Edited struct {
	Content   []byte
	Matches   int
	FirstLine int // of the first match
}

// Apply edits the content of a whole file. Its refusals are for the model, and do not name the file.
func (e Edit) Apply(content []byte) (Edited, error) {
	source, f, err := decodeWithoutLoss(content)
	if err != nil {
		return Edited{}, err
	}
	masks, err := e.Mask.find(source)
	if err != nil {
		return Edited{}, err
	}
	shown := newView(source, masks, crlfAsLF)
	endings := newEndings(source, e.New)
	e = e.withLF(source)

	matches, err := e.find(shown, len(masks) > 0)
	if err != nil {
		return Edited{}, err
	}
	changes, err := e.changesAt(matches, shown, masks)
	if err != nil {
		return Edited{}, err
	}
	for i, change := range changes {
		changes[i].New = endings.convert(change.New, change.Start)
	}
	result, _ := apply(source, changes)

	if !utf8.ValidString(result) && addsNonASCII(changes) {
		return Edited{}, refuse.New(sinksafe.CodeInvalidValue,
			"it is not UTF-8, so only ASCII can be added to it; ask the user to convert it, or to make the change")
	}
	err = e.checkStillMasked(result, masks, changes)
	if err != nil {
		return Edited{}, err
	}
	content, err = f.encode(result)
	return Edited{Content: content, Matches: len(matches), FirstLine: lineAt(shown.text, matches[0])}, err
}

// decodeWithoutLoss refuses a file whose text would not give the same bytes again.
func decodeWithoutLoss(content []byte) (string, format, error) {
	source, f, err := decode(content)
	if err != nil {
		return "", f, refuse.New(sinksafe.CodeFileType, "it is a binary file, and only text can be edited")
	}
	if f.utf16 == nil {
		return source, f, nil
	}
	encoded, err := f.encode(source)
	if err != nil || !bytes.Equal(encoded, content) {
		return "", f, refuse.New(sinksafe.CodeFileType, "it is not valid UTF-16, and an edit would damage it; ask the user to make the change")
	}
	return source, f, nil
}

// withLF returns the edit with LF for each line ending, as the view has.
func (e Edit) withLF(source string) Edit {
	e.Old = strings.ReplaceAll(e.Old, "\r\n", "\n")
	e.New = strings.ReplaceAll(e.New, "\r\n", "\n")
	endsInsideCRLF := strings.HasSuffix(e.Old, "\r") && strings.Contains(source, "\r\n")
	if endsInsideCRLF {
		e.Old = strings.TrimSuffix(e.Old, "\r")
		e.New = strings.TrimSuffix(e.New, "\r")
	}
	return e
}

// find returns where in the view the matches to replace start.
func (e Edit) find(shown view, hasSecrets bool) ([]int, error) {
	switch {
	case e.Old == e.New:
		return nil, failed("old and new are the same, but for any line endings, which an edit keeps; there is nothing to change")
	case e.Old == "" && shown.text == "":
		return []int{0}, nil
	case e.Old == "":
		return nil, failed("old is empty; to insert text, give the line beside it as old, and both as new")
	}

	var matches []int
	for from := 0; len(matches) <= maxMatches; {
		distance := strings.Index(shown.text[from:], e.Old)
		if distance < 0 {
			break
		}
		start := from + distance
		end := start + len(e.Old)
		from = start + 1
		if shown.splitsStandIn(start) || shown.splitsStandIn(end) {
			continue
		}
		matches = append(matches, start)
		if e.ReplaceAll || len(matches) > 1 { // a match that overlaps the only other is still a second one
			from = end
		}
	}

	switch {
	case len(matches) == 0:
		return nil, e.missing(shown.text, hasSecrets)
	case len(matches) > maxMatches:
		return nil, refuse.New(sinksafe.CodeTooLarge, "old is in it more than %d times; give more of the text around it", maxMatches)
	case len(matches) > 1 && !e.ReplaceAll:
		return nil, ambiguous(shown.text, matches)
	case len(matches) > 1 && len(e.New) > maxAddedBytes/len(matches):
		return nil, refuse.TooLarge("the text to add", maxAddedBytes)
	}
	return matches, nil
}

// changesAt returns the changes to the source that replace each match.
func (e Edit) changesAt(matches []int, shown view, masks []Change) ([]Change, error) {
	var changes []Change
	for _, lines := range changedLines(e.Old, e.New) {
		keepsMarker := marker.First(lines.New) != ""
		differing := trimUnchanged(e.Old, lines)
		for _, match := range matches {
			change := shown.changeInSource(Change{Start: match + differing.Start, End: match + differing.End, New: differing.New})

			// Where one marker goes and another stays, nothing says which secret is meant.
			if marker.First(change.New) != "" || (keepsMarker && overlapsAny(masks, change)) {
				return nil, refuse.New(sinksafe.CodeSensitive,
					"new would add or move a redaction marker, which only stands for a value that you were not shown; "+
						"leave each marker where it is, and change the text on either side of it in separate edits")
			}
			changes = append(changes, change)
		}
	}
	sort.SliceStable(changes, func(i, j int) bool { return changes[i].Start < changes[j].Start })
	return changes, nil
}

// trimUnchanged leaves out of a change what it would put back as it is, at either end.
func trimUnchanged(text string, c Change) Change {
	for c.Start < c.End && c.New != "" && text[c.Start] == c.New[0] {
		c.Start++
		c.New = c.New[1:]
	}
	for c.Start < c.End && c.New != "" && text[c.End-1] == c.New[len(c.New)-1] {
		c.End--
		c.New = c.New[:len(c.New)-1]
	}
	return c
}

// changeInSource turns a change of the view into one of its source. A stand-in that it touches is
// replaced whole.
func (v view) changeInSource(c Change) Change {
	start, _ := v.around(c.Start)
	_, end := v.around(c.End)
	return Change{Start: v.toSource(start), End: v.toSource(end), New: v.text[start:c.Start] + c.New + v.text[c.End:end]}
}

// firstEndingAfter returns the index of the first change that ends after an offset.
func firstEndingAfter(changes []Change, offset int) int {
	return sort.Search(len(changes), func(i int) bool { return changes[i].End > offset })
}

func overlapsAny(changes []Change, c Change) bool {
	i := firstEndingAfter(changes, c.Start)
	return i < len(changes) && changes[i].Start < c.End
}

func addsNonASCII(changes []Change) bool {
	for _, change := range changes {
		if strings.ContainsFunc(change.New, func(r rune) bool { return r >= utf8.RuneSelf }) {
			return true
		}
	}
	return false
}

// checkStillMasked refuses an edit after which a secret would be shown, as when its label is gone.
func (e Edit) checkStillMasked(result string, masks, changes []Change) error {
	if len(masks) == 0 {
		return nil
	}
	masksAfter, err := e.Mask.find(result)
	if err != nil {
		return err
	}
	shift := 0
	for _, mask := range masks {
		for len(changes) > 0 && changes[0].End <= mask.Start {
			shift += len(changes[0].New) - (changes[0].End - changes[0].Start)
			changes = changes[1:]
		}
		if overlapsAny(changes, mask) { // the edit removes it
			continue
		}
		i := firstEndingAfter(masksAfter, mask.Start+shift)
		isCovered := i < len(masksAfter) && masksAfter[i].Start <= mask.Start+shift && masksAfter[i].End >= mask.End+shift
		if !isCovered {
			return refuse.New(sinksafe.CodeSensitive,
				"a redacted value would no longer be recognised as a secret; keep its label and what is around it, or ask the user to make the change")
		}
	}
	return nil
}

// endings gives new lines the ending of the line that they are put into.
type endings struct {
	source  string
	lineEnd int  // of the line that was last looked at
	isCRLF  bool // that line's ending
	// lastIsCRLF is for a last line with no ending: that of the line before, or else the model's.
	lastIsCRLF bool
}

func newEndings(source, newText string) *endings {
	example := source
	if !strings.Contains(source, "\n") {
		example = newText
	}
	throughLastEnding := example[:strings.LastIndexByte(example, '\n')+1]
	return &endings{source: source, lineEnd: -1, lastIsCRLF: strings.HasSuffix(throughLastEnding, "\r\n")}
}

// convert returns text as it is to be written at an offset. The offsets must come in order.
func (e *endings) convert(text string, offset int) string {
	if offset > e.lineEnd {
		rest, _, hasEnding := strings.Cut(e.source[offset:], "\n")
		e.lineEnd = offset + len(rest)
		e.isCRLF = e.lastIsCRLF
		if hasEnding {
			e.isCRLF = strings.HasSuffix(rest, "\r")
		}
	}
	if e.isCRLF {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}
