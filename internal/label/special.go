package label

import (
	"sync"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

// isSpecial reports whether a view shows a character otherwise than as it is written.
func isSpecial(r rune) bool { return invisible.Blank(r) || plainForm(r) != r }

// A startTable finds where something special may start, by three bytes. One is not enough, since
// the punctuation of most scripts starts as a blank does.
//
// Characters with the same first two bytes make a group. For each place and byte, the table has a
// bit for each group that allows it.
type startTable [3][256]uint32

var specialStarts = sync.OnceValue(func() *startTable {
	const (
		byFirstByteAlone = 1
		groupBits        = 31 // the others, which groups share if there are more
		firstOfFourBytes = 0xF0
		lastOfThreeBytes = 0xFFFF
	)
	table := new(startTable)
	for c := range table[0] {
		if c == invisible.ESC || c == '\\' || c >= firstOfFourBytes {
			table[0][c] = byFirstByteAlone
		}
		table[1][c] = byFirstByteAlone
		table[2][c] = byFirstByteAlone
	}

	groups := map[string]uint32{}
	for r := rune(utf8.RuneSelf); r <= lastOfThreeBytes; r++ {
		if !isSpecial(r) {
			continue
		}
		encoded := string(r)
		if groups[encoded[:2]] == 0 {
			groups[encoded[:2]] = byFirstByteAlone << (1 + len(groups)%groupBits)
		}
		table.allow(groups[encoded[:2]], encoded)
	}
	return table
})

// allow adds a character to a group. After one of two bytes, any byte may come.
func (t *startTable) allow(group uint32, encoded string) {
	for place := range len(encoded) {
		t[place][encoded[place]] |= group
	}
	if len(encoded) < len(t) {
		for c := range t[2] {
			t[2][c] |= group
		}
	}
}

// skip passes over the start of text for as long as nothing special starts there.
func (t *startTable) skip(text []byte) int {
	const inView = invisible.WordBytes + len(t) - 1
	i := 0
	for ; i+inView <= len(text); i += invisible.WordBytes {
		part := text[i : i+inView : i+inView]
		if invisible.IsPlainWord(part) {
			continue
		}
		first := t.groupsAt(part[0:]) | t.groupsAt(part[1:]) | t.groupsAt(part[2:]) | t.groupsAt(part[3:])
		second := t.groupsAt(part[4:]) | t.groupsAt(part[5:]) | t.groupsAt(part[6:]) | t.groupsAt(part[7:])
		if first|second != 0 {
			break
		}
	}
	for i < len(text) && !t.mayStart(text[i:]) {
		i++
	}
	return i
}

// mayStart reports whether something special may start text. Near the end, it goes by the first byte.
func (t *startTable) mayStart(text []byte) bool {
	if t[0][text[0]] == 0 {
		return false
	}
	return len(text) < len(t) || t.groupsAt(text) != 0
}

func (t *startTable) groupsAt(text []byte) uint32 {
	return t[0][text[0]] & t[1][text[1]] & t[2][text[2]]
}
