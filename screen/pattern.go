package screen

import (
	"regexp/syntax"
	"slices"

	"github.com/sinksafe/sinksafe/internal/dfa"
	"github.com/sinksafe/sinksafe/internal/invisible"
)

// compile leaves out of a pattern the invisible characters that the scanner reads through.
// Words and emoji have them unknown to whoever types them, and would never match.
func compile(pattern string) (*dfa.DFA, error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	dropBlanks(tree)
	return dfa.Compile(tree.String())
}

func dropBlanks(re *syntax.Regexp) {
	if re.Op == syntax.OpLiteral {
		re.Rune = slices.DeleteFunc(re.Rune, invisible.Blank)
	}
	if re.Op == syntax.OpLiteral && len(re.Rune) == 0 || re.Op == syntax.OpCharClass && onlyBlanks(re.Rune) {
		*re = syntax.Regexp{Op: syntax.OpEmptyMatch}
	}
	for _, sub := range re.Sub {
		dropBlanks(sub)
	}
}

func onlyBlanks(ranges []rune) bool {
	for pair := range slices.Chunk(ranges, 2) {
		for r := pair[0]; r <= pair[1]; r++ {
			if !invisible.Blank(r) {
				return false
			}
		}
	}
	return len(ranges) > 0
}
