package markdown

import (
	"bytes"
	"io"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/v2/ast"
	gfmast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
	"golang.org/x/net/html"
)

// A formula is written as pandoc writes it, which KaTeX's auto-render and MathJax both find.
const (
	formulaTagStart = `<span class="math `
	inlineStart     = formulaTagStart + `inline">\(`
	inlineEnd       = `\)</span>`
	displayStart    = formulaTagStart + `display">\[`
	displayEnd      = `\]</span>`
)

// mathLanguage is the language of a fence that clients typeset.
const mathLanguage = "math"

const mathClass = `"language-` + mathLanguage + `"`

var (
	kindFormula      = ast.NewNodeKind("Formula")
	kindFormulaBlock = ast.NewNodeKind("FormulaBlock")
)

// A formulaNode is a formula within a paragraph.
type formulaNode struct {
	ast.BaseInline
	tex       string
	isDisplay bool
}

func newFormulaNode(tex string, isDisplay bool) *formulaNode {
	node := &formulaNode{tex: tex, isDisplay: isDisplay}
	node.Init(node)
	return node
}

func (n *formulaNode) Kind() ast.NodeKind        { return kindFormula }
func (n *formulaNode) Dump([]byte) *ast.NodeDump { return ast.NewNodeDump(n, nil) }

// A formulaBlock is a display formula of several lines, while it is being parsed.
type formulaBlock struct {
	ast.BaseBlock
	tex      []byte
	end      int // of the TeX, in the source
	closer   string
	isClosed bool
}

func (n *formulaBlock) Kind() ast.NodeKind        { return kindFormulaBlock }
func (n *formulaBlock) Dump([]byte) *ast.NodeDump { return ast.NewNodeDump(n, nil) }

// formulaIn reads the formula at the start of source.
func formulaIn(source []byte, before rune) (formula, bool) {
	whole := wholeWindow(util.BytesToReadOnlyString(source))
	return whole.readFormula(0, byte(min(before, unicode.MaxASCII))) //nolint:gosec // no character is negative
}

// inlineMath parses a formula that lies within one paragraph, heading or cell.
type inlineMath struct{}

func (inlineMath) Trigger() []byte { return []byte{'$', '\\'} }

func (inlineMath) Parse(parent ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, segment := block.PeekLine()
	lines := parent.(ast.BlockNode).Source()
	rest := block.Source()[segment.Start:lines[len(lines)-1].Stop]
	_, followsFormula := parent.LastChild().(*formulaNode)
	if line[0] == '$' && block.PrecedingCharacter() == '$' && !followsFormula {
		return nil
	}
	found, ok := formulaIn(rest, block.PrecedingCharacter())
	if !ok {
		return nil
	}

	// The reader leaves out the markers of quotes, which the source has between the lines.
	var written []byte
	end := segment.Start + found.afterCloser()
	for segment.Stop < end {
		written = append(written, line...)
		block.AdvanceLine()
		line, segment = block.PeekLine()
	}
	length := segment.Padding + end - segment.Start
	written = append(written, line[:length]...)
	block.Advance(length)

	tex := string(written[len(found.opener) : len(written)-len(found.closer)])
	if parent.Kind() == gfmast.KindTableCell {
		tex = strings.ReplaceAll(tex, `\|`, "|")
	}
	return newFormulaNode(tex, found.isDisplay)
}

// blockMath parses a display formula that starts a line and ends on a later one. The lines
// between may look like list items or underlines.
type blockMath struct{}

func (blockMath) Trigger() []byte                             { return []byte{'$', '\\'} }
func (blockMath) CanInterruptParagraph() bool                 { return true }
func (blockMath) CanAcceptIndentedLine() bool                 { return false }
func (blockMath) Close(ast.Node, text.Reader, parser.Context) {}

func (blockMath) Open(_ ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	_, segment := reader.PeekLine()
	start := segment.Start + pc.BlockOffset() - segment.Padding
	found, ok := formulaIn(reader.Source()[start:], '\n')
	if !ok || !found.isDisplay || start+found.end < segment.Stop || closesParagraphFormula(reader.Source(), pc) {
		return nil, parser.NoChildren
	}
	node := &formulaBlock{end: start + found.end, closer: found.closer}
	node.Init(node)
	node.tex = append(node.tex, reader.Source()[start+found.start:segment.Stop]...)
	reader.AdvanceToEOL()
	return node, parser.NoChildren
}

// closesParagraphFormula reports whether the open paragraph has a $$ that awaits its closer.
func closesParagraphFormula(source []byte, pc parser.Context) bool {
	paragraph, ok := pc.LastOpenedBlock().Node.(*ast.Paragraph)
	if !ok || len(paragraph.Source()) == 0 {
		return false
	}
	lines := paragraph.Source()
	end := lines[len(lines)-1].Stop
	start := max(lines[0].Start, end-maxLookahead)
	return bytes.Count(source[start:end], []byte(doubleDollars.opener))%2 == 1
}

func (blockMath) Continue(node ast.Node, reader text.Reader, _ parser.Context) parser.State {
	block := node.(*formulaBlock)
	if block.isClosed {
		return parser.Close
	}
	line, segment := reader.PeekLine()
	if segment.Stop <= block.end {
		block.tex = append(block.tex, line...)
		reader.AdvanceToEOL()
		return parser.Continue | parser.NoChildren
	}
	length := max(0, segment.Padding+block.end-segment.Start)
	block.tex = append(block.tex, line[:length]...)
	block.isClosed = true
	reader.Advance(length + len(block.closer))
	return parser.Close // what is left of the line starts a paragraph
}

// displayParagraph returns a paragraph that holds one display formula.
func displayParagraph(tex string) ast.Node {
	paragraph := ast.NewParagraph()
	paragraph.AppendChild(newFormulaNode(tex, true))
	return paragraph
}

func renderFormula(w io.Writer, _ []byte, node ast.Node, entering bool, _ renderer.Context) (ast.WalkStatus, error) {
	if !entering {
		return ast.WalkContinue, nil
	}
	formula := node.(*formulaNode)
	tex := html.EscapeString(formula.tex)
	element := inlineStart + tex + inlineEnd
	if formula.isDisplay {
		element = displayStart + tex + displayEnd
	}
	_, err := io.WriteString(w, element)
	return ast.WalkContinue, err
}
