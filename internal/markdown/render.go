package markdown

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/text"
	"github.com/yuin/goldmark/v2/util"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

// Render returns HTML to which the policy has been applied.
func (p *Policy) Render(markdown string) (string, error) {
	if err := p.checkInput(len(markdown)); err != nil {
		return "", err
	}
	source := util.StringToReadOnlyBytes(invisible.CleanString(markdown))
	if err := checkParseCost(source); err != nil {
		return "", err
	}

	document := parse(source)
	editor := treeEditor{policy: p, source: source, tex: texJudge{policy: p}}
	if err := editor.editChildren(document); err != nil {
		return "", err
	}

	out := uncheckedHTML.Get().(*bytes.Buffer)
	defer uncheckedHTML.Put(out)
	out.Reset()
	if err := writeHTML(out, source, document); err != nil {
		return "", err
	}
	if err := p.checkOutput(out.Len()); err != nil {
		return "", err
	}
	html := util.BytesToReadOnlyString(out.Bytes())
	if editor.joinedText || hasBlankEntity(util.BytesToReadOnlyString(source)) {
		html = cleanText(html)
	}
	return p.recheck(disarmPage(html))
}

// judgedSource matches a block of code or a formula, in which all of the text is escaped.
var judgedSource = regexp.MustCompile(`<pre><code[^>]*>[^<]*|` + formulaTagStart + `[^<]*`)

// cleanText cleans a page again, now that its entities are decoded. Code and formulas have none,
// and stay as they were judged: a diagram needs the word joiners that defuse it.
func cleanText(page string) string {
	var cleaned strings.Builder
	cleaned.Grow(len(page))
	copied := 0
	for _, match := range judgedSource.FindAllStringIndex(page, -1) {
		cleaned.WriteString(invisible.CleanString(page[copied:match[0]]))
		cleaned.WriteString(page[match[0]:match[1]])
		copied = match[1]
	}
	cleaned.WriteString(invisible.CleanString(page[copied:]))
	return cleaned.String()
}

// A treeEditor applies the policy to parsed markdown.
type treeEditor struct {
	policy *Policy
	source []byte
	// expanded counts the bytes of destinations and titles. References repeat them, so they
	// can grow far beyond the source before any HTML is written.
	expanded int
	// joinedText is set once a link or an image is gone, which may join runs of what does not show.
	joinedText bool
	tex        texJudge
}

// editChildren edits all that is within parent, from the leaves up.
func (e *treeEditor) editChildren(parent ast.Node) error {
	var openTags []*ast.RawHTML
	for child := parent.FirstChild(); child != nil; {
		next := child.NextSibling() // first, since an edit may remove the child
		if err := e.editChildren(child); err != nil {
			return err
		}

		var err error
		switch node := child.(type) {
		case *ast.Link:
			err = e.editLink(node)
		case *ast.Image:
			err = e.editImage(node)
		case *ast.AutoLink:
			e.editAutoLink(node)
		case *ast.Text:
			e.trimBeforeHardBreak(node)
			e.editBareURLs(node)
		case *ast.RawHTML:
			openTags = e.pairTag(openTags, node)
		case *formulaNode:
			e.editFormula(node)
		case *formulaBlock:
			e.replaceByFormula(node, string(node.tex))
		case *ast.CodeBlock:
			if language, _ := node.Language(e.source); language == mathLanguage {
				e.replaceByFormula(node, node.Value.Str(e.source))
			} else {
				e.editDiagram(node)
			}
		}
		if err != nil {
			return err
		}
		child = next
	}
	for _, unclosed := range openTags {
		e.showAsText(unclosed)
	}
	return nil
}

// editFormula judges a formula. In an alt text, which can hold no element, it becomes text.
func (e *treeEditor) editFormula(node *formulaNode) {
	node.tex = e.tex.judgeToString(node.tex)
	if isWithin(node, ast.KindImage) {
		replace(node, newText(node.tex))
	}
}

func (e *treeEditor) replaceByFormula(block ast.Node, tex string) {
	replace(block, displayParagraph(e.tex.judgeToString(tex)))
}

// editLink replaces an unlisted link by its text and its host.
func (e *treeEditor) editLink(link *ast.Link) error {
	destination := link.Destination.Value(e.source)
	listed := e.policy.linkURL(destination)
	if listed == "" {
		e.unwrap(link, shownAfter(e.plainText(link), destination))
	} else {
		link.Destination = literal(listed)
	}
	return e.countExpansion(destination, listed, link.Title)
}

// editImage replaces an unlisted image by its alt text.
func (e *treeEditor) editImage(image *ast.Image) error {
	destination := image.Destination.Value(e.source)
	listed := e.policy.imageURL(destination)
	if listed == "" {
		e.unwrap(image, "")
	} else {
		image.Destination = literal(listed)
	}
	return e.countExpansion(destination, listed, image.Title)
}

func (e *treeEditor) countExpansion(destination, listed string, title text.MultiLineValue) error {
	e.expanded += len(destination) + len(listed) + len(title.Value(e.source))
	return e.policy.checkOutput(e.expanded)
}

// plainText returns the text of a link, or "" if it holds more than text.
func (e *treeEditor) plainText(link *ast.Link) string {
	var plain strings.Builder
	for child := link.FirstChild(); child != nil; child = child.NextSibling() {
		node, isText := child.(*ast.Text)
		if !isText {
			return ""
		}
		plain.WriteString(node.Value.Value(e.source))
	}
	return plain.String()
}

// unwrap replaces a node by its children, and shows the host after them unless it is "".
func (e *treeEditor) unwrap(node ast.Node, host string) {
	e.joinedText = true
	parent := node.Parent()
	beforeHost := "("
	if node.HasChildren() {
		beforeHost = " ("
	}
	for node.HasChildren() {
		child := node.FirstChild()
		node.RemoveChild(child)
		parent.InsertBefore(node, child)
	}
	if host != "" {
		parent.InsertBefore(node, newText(beforeHost))
		parent.InsertBefore(node, newCode(host))
		parent.InsertBefore(node, newText(")"))
	}
	parent.RemoveChild(node)
}

// editAutoLink handles what is in angle brackets, and the bare URLs that goldmark finds.
func (e *treeEditor) editAutoLink(link *ast.AutoLink) {
	label := link.Label.Value(e.source)
	written := link.Text.Value(e.source) // with any angle brackets
	isWebURL := bareURLIndex(label) == 0

	// goldmark takes the Chinese that follows a bare URL as part of it, so find its end anew.
	if isWebURL && label == written && strings.ContainsFunc(label, isCJK) {
		asText := newText(label)
		replace(link, asText)
		e.editBareURLs(asText)
		return
	}
	listed := e.policy.bareLinkURL(label)
	if inAngleBrackets := label != written; listed == "" && inAngleBrackets {
		listed = e.policy.autolinkContactURL(label)
	}
	if listed != "" {
		link.Destination = literal(listed)
		return
	}
	if host := hostToShow(label); isWebURL && host != "" {
		replace(link, newCode(host))
		return
	}
	replace(link, newText(written)) // an email address, or a scheme such as that of <std::string>
}

// editBareURLs handles the URLs that GFM leaves as text, such as one that follows a colon or a
// Han character. A mail reader would link them.
func (e *treeEditor) editBareURLs(node *ast.Text) {
	raw := node.Value.Bytes(e.source)
	if !bytes.Contains(raw, []byte("://")) && !bytes.HasPrefix(raw, []byte(www)) {
		return
	}
	parent := node.Parent()
	rest := node.Value.Value(e.source)
	for {
		start := bareURLIndex(rest)
		if start < 0 {
			break
		}
		whole := wholeWindow(rest)
		end := whole.bareURLEnd(start)
		parent.InsertBefore(node, newText(rest[:start]))
		parent.InsertBefore(node, e.nodeForBareURL(rest[start:end], parent))
		rest = rest[end:]
	}
	node.Value = literal(rest)
}

func (e *treeEditor) nodeForBareURL(url string, parent ast.Node) ast.Node {
	listed := e.policy.bareLinkURL(url)
	switch {
	case listed == "":
		return newCode(labelForURL(url))
	case isWithin(parent, ast.KindLink, ast.KindImage): // links cannot nest
		return newText(url)
	default:
		return ast.NewAutoLink(literal(listed), literal(url))
	}
}

// isWithin reports whether node or a near ancestor is of one of the kinds.
func isWithin(node ast.Node, kinds ...ast.NodeKind) bool {
	for levels := 0; node != nil && levels < maxDepth; levels++ {
		if slices.Contains(kinds, node.Kind()) {
			return true
		}
		node = node.Parent()
	}
	return false
}

// trimBeforeHardBreak removes the spaces that make a line break. goldmark leaves them, split
// over several nodes, when it also looks for bare URLs.
func (e *treeEditor) trimBeforeHardBreak(node *ast.Text) {
	if !node.HardLineBreak() {
		return
	}
	for {
		trimmed := strings.TrimRight(node.Value.Value(e.source), " ")
		node.Value = literal(trimmed)
		previous, isText := node.PreviousSibling().(*ast.Text)
		if trimmed != "" || !isText {
			return
		}
		node = previous
	}
}

// pairTag keeps a tag only together with its partner, so that none affects the page around.
// It takes and returns the start tags that are still open.
func (e *treeEditor) pairTag(openTags []*ast.RawHTML, tag *ast.RawHTML) []*ast.RawHTML {
	written := tag.Value.Value(e.source)
	if hasPrefixFold(written, "<br") { // it has no end tag
		return openTags
	}
	name, isEndTag := strings.CutPrefix(written, "</")
	if !isEndTag {
		return append(openTags, tag)
	}
	if innermost := len(openTags) - 1; innermost >= 0 {
		startTag := openTags[innermost].Value.Value(e.source)
		if strings.EqualFold(strings.TrimPrefix(startTag, "<"), name) {
			return openTags[:innermost]
		}
	}
	e.showAsText(tag)
	return openTags
}

func (e *treeEditor) showAsText(tag *ast.RawHTML) {
	replace(tag, newText(tag.Value.Value(e.source)))
}

func replace(old, with ast.Node) { old.Parent().ReplaceChild(old, with) }

func newText(s string) *ast.Text     { return ast.NewText(literal(s)) }
func newCode(s string) *ast.CodeSpan { return ast.NewCodeSpan(literal(s)) }

// literal returns a value in which goldmark decodes no escape or entity.
func literal(s string) text.SingleLineValue {
	return text.NewSingleLineValueFromString(s, text.IdentityDecoder)
}
