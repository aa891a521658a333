// Package dfa compiles a regular expression into a table that takes one character at a
// time. Unlike package regexp, it can say that a text may still become a match.
package dfa

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

const maxCells = 1 << 24

// A State stands for the text read since the start of a match.
type State uint16

// Dead is the state of a text that cannot become a match.
const Dead State = 0

// Edge stands for the character before the start of the text, or after its end.
const Edge rune = -1

// A DFA is immutable. It knows which texts match, and so nothing of groups or greed.
type DFA struct {
	classes []rune // the first of each range of characters that the expression treats alike
	ascii   [utf8.RuneSelf]uint8
	starts  [len(neighbours)]State
	next    []State // by state and class
	accepts []uint8 // by state, a bit for each neighbour that may follow a match
}

// neighbours has one of each kind of character that ^, $ and \b tell apart.
var neighbours = [...]rune{Edge, '\n', 'a', ' '}

func kindOf(r rune) int {
	switch {
	case r == Edge:
		return 0
	case r == '\n':
		return 1
	case syntax.IsWordChar(r):
		return 2
	}
	return 3
}

// Start returns the state before a match's first character, which follows previous.
func (d *DFA) Start(previous rune) State { return d.starts[kindOf(previous)] }

// Starts returns each state that Start can.
func (d *DFA) Starts() []State { return slices.Clone(d.starts[:]) }

// MayAccept reports whether the text so far is a match before some character.
func (d *DFA) MayAccept(s State) bool { return d.accepts[s] != 0 }

// Accepts reports whether the text so far is a match, if following comes after it.
func (d *DFA) Accepts(s State, following rune) bool { return d.accepts[s]&(1<<kindOf(following)) != 0 }

// Step reads one character.
func (d *DFA) Step(s State, r rune) State {
	if r < utf8.RuneSelf {
		return d.next[int(s)*len(d.classes)+int(d.ascii[r])]
	}
	return d.next[int(s)*len(d.classes)+d.classOf(r)]
}

// Fails reports whether the start of text kills s before any match, and before anything that may be invisible.
func (d *DFA) Fails(s State, text []byte) bool {
	for _, c := range text {
		if s == Dead || invisible.MayStartHidden(c) || d.MayAccept(s) {
			break
		}
		s = d.next[int(s)*len(d.classes)+int(d.ascii[c])]
	}
	return s == Dead
}

// MayTake reports whether a character whose UTF-8 starts with the byte can keep s alive.
func (d *DFA) MayTake(s State, first byte) bool {
	if first < utf8.RuneSelf {
		return d.Step(s, rune(first)) != Dead
	} else if d.Step(s, utf8.RuneError) != Dead { // which any byte can be read as
		return true
	}
	size := bits.LeadingZeros8(^first)
	shift := 6 * (size - 1)
	low := rune(first&(0x7F>>size)) << shift
	row := d.next[int(s)*len(d.classes):]
	return size > 1 && size <= utf8.UTFMax && slices.Max(row[d.classOf(max(low, utf8.RuneSelf)):d.classOf(max(low+1<<shift-1, utf8.RuneSelf))+1]) != Dead
}

func (d *DFA) classOf(r rune) int {
	after, _ := slices.BinarySearch(d.classes, r+1)
	return after - 1
}

// Compile takes the syntax of package regexp.
func Compile(expr string) (*DFA, error) {
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, err
	}
	prog, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	d := &DFA{classes: classesOf(prog)}
	for c := range d.ascii {
		d.ascii[c] = uint8(d.classOf(rune(c))) //nolint:gosec // ASCII has at most 128 classes
	}
	b := builder{prog: prog, known: map[string]State{}, sets: []set{{}}, visited: make([]int, len(prog.Inst))}
	b.looksBehind = slices.ContainsFunc(prog.Inst, func(i syntax.Inst) bool { return i.Op == syntax.InstEmptyWidth })
	for kind := range neighbours {
		d.starts[kind] = b.state([]uint32{uint32(prog.Start)}, kind) //nolint:gosec // an index
	}
	for s := 0; s < len(b.sets); s++ {
		if len(b.sets) > math.MaxUint16 || len(b.sets)*len(d.classes) > maxCells || b.work > 16*maxCells {
			return nil, errors.New("the pattern is too complex")
		}
		b.addRow(d, b.sets[s])
	}
	if slices.ContainsFunc(d.starts[:], d.MayAccept) {
		return nil, errors.New("the pattern matches empty text")
	}
	return d, nil
}

func classesOf(prog *syntax.Prog) []rune {
	firsts := []rune{0, '\n', '\n' + 1, '0', '9' + 1, 'A', 'Z' + 1, '_', '_' + 1, 'a', 'z' + 1, utf8.RuneSelf}
	for _, inst := range prog.Inst {
		for i, r := range inst.Rune {
			firsts = append(firsts, r+rune(i%2))
		}
		if len(inst.Rune) == 1 {
			r := inst.Rune[0]
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				firsts = append(firsts, other, other+1)
			}
			firsts = append(firsts, r+1)
		}
	}
	slices.Sort(firsts)
	return slices.Clone(slices.Compact(firsts))
}

// A set is what a State stands for: places in the program, and the kind of the last character.
type set struct {
	places []uint32
	kind   int
}

type builder struct {
	prog        *syntax.Prog
	looksBehind bool
	sets        []set
	known       map[string]State
	visited     []int // by place, the last round that came to it
	round, work int
}

func (b *builder) state(places []uint32, kind int) State {
	if len(places) == 0 {
		return Dead
	}
	if !b.looksBehind {
		kind = 0
	}
	slices.Sort(places)
	places = slices.Compact(places)
	key := []byte{byte(kind)}
	for _, place := range places {
		key = binary.AppendUvarint(key, uint64(place))
	}
	s, ok := b.known[string(key)]
	if !ok {
		s = State(len(b.sets)) //nolint:gosec // Compile gives up if this overflows
		b.known[string(key)], b.sets = s, append(b.sets, set{slices.Clone(places), kind})
	}
	return s
}

func (b *builder) addRow(d *DFA, from set) {
	var readers [len(neighbours)][]*syntax.Inst
	var accepts uint8
	for kind, following := range neighbours {
		var matches bool
		if readers[kind], matches = b.reach(from.places, syntax.EmptyOpContext(neighbours[from.kind], following)); matches {
			accepts |= 1 << kind
		}
	}
	d.accepts = append(d.accepts, accepts)
	var places []uint32
	for _, r := range d.classes {
		places = places[:0]
		for _, inst := range readers[kindOf(r)] {
			if b.work++; inst.MatchRune(r) {
				places = append(places, inst.Out)
			}
		}
		d.next = append(d.next, b.state(places, kindOf(r)))
	}
}

// reach follows the instructions that read nothing, up to those that do.
func (b *builder) reach(places []uint32, context syntax.EmptyOp) (readers []*syntax.Inst, matches bool) {
	b.round++
	for todo := slices.Clone(places); len(todo) > 0; {
		place := todo[len(todo)-1]
		if todo = todo[:len(todo)-1]; b.visited[place] == b.round {
			continue
		}
		b.visited[place] = b.round
		switch inst := &b.prog.Inst[place]; inst.Op {
		case syntax.InstMatch:
			matches = true
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			if inst.Arg&^uint32(context) == 0 {
				todo = append(todo, inst.Out)
			}
		case syntax.InstFail:
		default:
			readers = append(readers, inst)
		}
	}
	return readers, matches
}
