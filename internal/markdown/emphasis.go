package markdown

import (
	"strings"
	"unicode"

	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"
)

// A delimiterRun is a run of * or ~ between two characters.
//
// CommonMark wants a space outside a run that has punctuation inside it, as in "**Note:** do".
// Chinese, Japanese and Korean put none there, so beside their characters none is needed.
type delimiterRun struct {
	before, after rune
	length        int
}

func (d delimiterRun) opensInCommonMark() bool {
	return parser.IsLeftFlankingDelimiterRun(d.before, d.after)
}

func (d delimiterRun) closesInCommonMark() bool {
	return parser.IsRightFlankingDelimiterRun(d.before, d.after)
}

func (d delimiterRun) touchesCJK() bool { return isCJKText(d.before) || isCJKText(d.after) }

func (d delimiterRun) opens() bool {
	if d.opensInCommonMark() {
		return true
	}
	if d.length == 1 { // it may be a sign, as in 单价*（1+税率） or PRM*、FMT*
		return d.touchesCJK() && strings.ContainsRune(`"“‘「『《〈【[`, d.after)
	}
	return d.touchesCJK() && !util.IsSpaceRune(d.after)
}

func (d delimiterRun) closes() bool {
	return d.closesInCommonMark() || d.touchesCJK() && !util.IsSpaceRune(d.before)
}

// cjkPunctuation has the blocks of CJK symbols and of full-width forms.
var cjkPunctuation = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x3000, Hi: 0x30FF, Stride: 1},
	{Lo: 0xFF00, Hi: 0xFFEF, Stride: 1},
}}

func isCJKText(r rune) bool {
	return isCJK(r) && unicode.In(r, unicode.Han, cjkPunctuation, unicode.Hangul, unicode.Bopomofo)
}
