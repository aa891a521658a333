package markdown

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfmast "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"
)

// Looking for bare URLs slows the parser at every space, tables at every paragraph, and footnotes at
// every bracket and by a walk of the tree, so a text with none is spared that.
var (
	parsers sync.Map // a parser.Parser for each features so far

	plainRenderer    = newRenderer()
	footnoteRenderer = newRenderer(extension.NewFootnoteHTMLRenderer(extension.WithIDPrefixFunction(idPrefixOf)))
)

// features are what a text may have, beyond what every parser reads.
type features struct{ bareURLs, tables, footnotes bool }

func parse(source []byte) ast.Node {
	written := util.BytesToReadOnlyString(source)
	needed := features{bareURLs: mayHaveBareURL(written), tables: mayHaveTable(written), footnotes: mayHaveFootnotes(source)}
	found, isMade := parsers.Load(needed)
	if !isMade {
		found, _ = parsers.LoadOrStore(needed, newParser(needed.extensions()...))
	}
	return found.(parser.Parser).Parse(source)
}

func (f features) extensions() []parser.Extension {
	var extensions []parser.Extension
	if f.bareURLs {
		extensions = append(extensions, extension.NewLinkifyParser())
	}
	if f.tables {
		extensions = append(extensions, extension.NewTableParser())
	}
	if f.footnotes {
		extensions = append(extensions, extension.NewFootnoteParser())
	}
	return extensions
}

// mayHaveTable reports whether source has a mark that a table's second row needs.
func mayHaveTable(source string) bool {
	return strings.Contains(source, "|") || strings.Contains(source, ":-") || strings.Contains(source, "-:")
}

// mayHaveBareURL reports whether source has a URL other than the destination of an inline link.
func mayHaveBareURL(source string) bool {
	urls := strings.Count(source, "://")
	destinations := strings.Count(source, "](https://") + strings.Count(source, "](http://")
	return urls > destinations || strings.Count(source, www) > strings.Count(source, "://"+www)
}

func writeHTML(out io.Writer, source []byte, document ast.Node) error {
	if !mayHaveFootnotes(source) {
		return plainRenderer.Render(out, source, document)
	}
	chooseIDPrefix(document)
	return footnoteRenderer.Render(out, source, document)
}

// newParser returns goldmark's default parser for GFM, at its default priorities, with task lists
// and maths, but with no HTML blocks and no inline HTML except bare tags. All other HTML is therefore text.
func newParser(extensions ...parser.Extension) parser.Parser {
	extensions = append(extensions, extension.NewTaskListItemParser())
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
			util.Prioritized[parser.BlockParser](blockMath{}, 750),
			util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized[parser.InlineParser](inlineMath{}, 150),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized[parser.InlineParser](bareTagParser{parser.NewRawHTMLParser()}, 400),
			util.Prioritized(parser.NewEmphasisParser(parser.WithParseDelimiterFunc(parseDelimiter)), 500),
			util.Prioritized[parser.InlineParser](strikethrough{}, 500),
		),
		parser.WithParagraphTransformers(util.Prioritized(parser.LinkReferenceParagraphTransformer, 100)),
		parser.WithExtensions(extensions...),
	)
}

// newRenderer returns a renderer that is "unsafe", in that it writes the raw HTML and the URLs
// in a tree as they are. By then the tree has only bare tags and listed URLs.
func newRenderer(extensions ...html.Extension) html.Renderer {
	extensions = append(extensions,
		extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
		extension.NewStrikethroughHTMLRenderer(),
		extension.NewTaskListItemHTMLRenderer(),
	)
	return html.New(
		html.WithUnsafe(),
		html.WithExtensions(extensions...),
		html.WithNodeRenderers(map[ast.NodeKind]html.NodeRenderer{kindFormula: html.NodeRendererFunc(renderFormula)}),
	)
}

// A bareTagParser lets the parser of raw HTML see only what bareTag matches.
type bareTagParser struct{ parser.InlineParser }

func (p bareTagParser) Parse(parent ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	if !bareTag.Match(line) {
		return nil
	}
	return p.InlineParser.Parse(parent, block, pc)
}

// strikethrough takes only ~~. goldmark's own also takes the ~ of a range, as in 2~4.
type strikethrough struct{}

func (strikethrough) Trigger() []byte         { return []byte{'~'} }
func (strikethrough) IsDelimiter(c byte) bool { return c == '~' }
func (strikethrough) OnMatch(int) ast.Node    { return gfmast.NewStrikethrough() }

func (strikethrough) CanOpenCloser(opener, closer *parser.Delimiter) bool {
	return opener.Char == closer.Char
}

func (s strikethrough) Parse(_ ast.Node, block text.Reader, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	isInLongRun := block.PrecedingCharacter() == '~' || bytes.HasPrefix(line, []byte("~~~"))
	if isInLongRun {
		return nil
	}
	return parseDelimiter(block, len("~~"), s, pc)
}

// parseDelimiter is goldmark's, except beside CJK text. See [delimiterRun].
func parseDelimiter(block text.Reader, minimum int, processor parser.DelimiterProcessor, pc parser.Context) ast.Node {
	line, segment := block.PeekLine()
	mark := line[0]
	rest := bytes.TrimLeft(line, string(line[:1]))
	run := delimiterRun{before: block.PrecedingCharacter(), after: ' ', length: len(line) - len(rest)}
	if len(rest) > 0 {
		run.after, _ = utf8.DecodeRune(rest)
	}
	if mark == '_' || run.length < minimum || !run.touchesCJK() && !mayHaveCJK(rest) {
		return parser.ParseDelimiter(block, minimum, processor, pc)
	}

	node := parser.NewDelimiter(run.opens(), run.closes(), run.length, mark, processor)
	node.Value = text.NewSingleLineValueFromSegment(segment.WithStop(segment.Start+run.length), block.Decoder())
	block.Advance(run.length)
	pc.PushDelimiter(node)
	return node
}

// mayHaveCJK looks at as much of a line as goldmark would search for a closer by its own rules.
func mayHaveCJK(line []byte) bool {
	const searchedLine = 256
	return len(line) < searchedLine && slices.ContainsFunc(line, func(c byte) bool { return c >= leadCJK })
}
