package config

import (
	"regexp"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/typo"
)

// A Misreading is a text of a list that YAML may have read otherwise than its author meant it.
type Misreading struct {
	Text  string
	Meant []string
}

// Evidence is what a whole file shows of how its lists are meant.
type Evidence struct {
	whole   map[string]bool // texts that are quoted, stand beside other items, or are in an example
	grouped map[string]bool // numbers as they are written with commas between their thousands
}

var groupedNumber = regexp.MustCompile(`-?\b\d{1,3}(?:,\d{3})+\b(?:\.\d+)?`)

// NewEvidence takes a file and its tree.
func NewEvidence(file []byte, root *data.Value) Evidence {
	e := Evidence{whole: map[string]bool{}, grouped: map[string]bool{}}
	for _, number := range groupedNumber.FindAll(file, -1) {
		e.grouped[string(number)] = true
	}
	e.noteWhole(root, false)
	return e
}

// noteWhole records the texts in v that are surely meant as one value.
func (e Evidence) noteWhole(v *data.Value, inExample bool) {
	for i := range v.Items {
		item := &v.Items[i]
		hasNeighbours := v.Kind == data.Array && len(v.Items) > 1
		if item.Kind == data.String && (!item.Bare || hasNeighbours || inExample) {
			e.whole[item.Text] = true
		}
		e.noteWhole(item, inExample || item.Key == "examples")
	}
}

// Misread returns the items of a list that may be several, and the runs of items that may be
// one number. v may be nil, or one value in place of a list.
func (e Evidence) Misread(v *data.Value) []Misreading {
	if v == nil {
		return nil
	}
	items := v.Items
	if v.Kind != data.Array {
		items = []data.Value{*v}
	}
	var found []Misreading
	for i, item := range items {
		if !item.Bare {
			continue
		}
		found = append(found, e.numbersFrom(items[i:])...)
		if item.Kind != data.String {
			continue
		}
		if parts := e.partsOf(item.Text, v.Kind == data.Array); parts != nil {
			found = append(found, Misreading{Text: item.Text, Meant: parts})
		}
	}
	return found
}

// partsOf returns the values that one unquoted text may have been meant as, or nil.
func (e Evidence) partsOf(text string, inList bool) []string {
	parts := typo.ListedParts(text)
	if parts == nil && !inList {
		parts = typo.BulletedParts(text)
	}
	if len(parts) <= 1 && !e.whole[text] { // one part is the text without its marks, as of (a b)
		parts = append(parts, typo.Words(text)...)
	}
	return parts
}

// maxGroups is enough for any int64.
const maxGroups = 7

// numbersFrom returns the numbers, such as 1,000, that the first items may be the groups of.
func (e Evidence) numbersFrom(items []data.Value) []Misreading {
	var found []Misreading
	groups := []string{items[0].Text}
	for _, group := range items[1:min(len(items), maxGroups)] {
		groups = append(groups, group.Text)
		written := strings.Join(groups, ",")
		if e.grouped[written] {
			number := strings.ReplaceAll(written, ",", "")
			found = append(found, Misreading{Text: written, Meant: []string{number}})
		}
	}
	return found
}
