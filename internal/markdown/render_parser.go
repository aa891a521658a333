package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfmast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// Looking for bare URLs slows the parser at every space, so a text with none is spared that.
var (
	linkifyingParser = newParser(extension.NewLinkifyParser())
	plainParser      = newParser()
)

func parse(source []byte) ast.Node {
	if bytes.Contains(source, []byte("://")) || bytes.Contains(source, []byte(www)) {
		return linkifyingParser.Parse(source)
	}
	return plainParser.Parse(source)
}

// newParser returns goldmark's default parser for GFM, at its default priorities, but with no
// HTML blocks and no inline HTML except bare tags. All other HTML is therefore text.
func newParser(extensions ...parser.Extension) parser.Parser {
	extensions = append(extensions, extension.NewTableParser(), extension.NewTaskListItemParser())
	return parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized[parser.InlineParser](bareTagParser{parser.NewRawHTMLParser()}, 400),
			util.Prioritized(parser.NewEmphasisParser(), 500),
			util.Prioritized[parser.InlineParser](strikethrough{}, 500),
		),
		parser.WithParagraphTransformers(util.Prioritized(parser.LinkReferenceParagraphTransformer, 100)),
		parser.WithExtensions(extensions...),
	)
}

// htmlRenderer is "unsafe" in that it writes the raw HTML and the URLs in a tree as they are.
// By then the tree has only bare tags and listed URLs.
var htmlRenderer = html.New(
	html.WithUnsafe(),
	html.WithExtensions(
		extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
		extension.NewStrikethroughHTMLRenderer(),
		extension.NewTaskListItemHTMLRenderer(),
	),
)

// A bareTagParser lets the parser of raw HTML see only what bareTag matches.
type bareTagParser struct{ parser.InlineParser }

func (p bareTagParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	if !bareTag.Match(line) {
		return nil
	}
	return p.InlineParser.Parse(parent, block, pc)
}

// strikethrough pairs only runs of equal length, as GFM does and goldmark's own does not.
type strikethrough struct{}

func (strikethrough) Trigger() []byte         { return []byte{'~'} }
func (strikethrough) IsDelimiter(c byte) bool { return c == '~' }
func (strikethrough) OnMatch(int) ast.Node    { return gfmast.NewStrikethrough() }

func (strikethrough) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	return opener.Char == closer.Char && opener.OriginalLength == closer.OriginalLength
}

func (s strikethrough) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	isInLongRun := block.PrecedingCharacter() == '~' || bytes.HasPrefix(line, []byte("~~~"))
	if isInLongRun {
		return nil
	}
	return parser.ParseDelimiter(block, 1, s, pc)
}
