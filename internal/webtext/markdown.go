package webtext

import (
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Markdown returns the text of a page, with its links, headings, lists, tables and code marked as
// in markdown. It is for a model to read, and not to be rendered: nothing in it is escaped, and
// emphasis is dropped, so that a redactor finds each word as the page shows it.
//
// It reads the tokens once and builds no tree, so time and memory follow the page's size however
// deep or misnested its elements are. A parser's tree can be hundreds of times its page.
func Markdown(page string, location *url.URL) string {
	c := converter{tokens: html.NewTokenizer(strings.NewReader(page)), links: newLinker(location, len(page))}
	for c.tokens.Next() != html.ErrorToken {
		c.add(c.tokens.Token())
	}
	c.endCode()
	c.text.endLink()
	return c.text.out.String()
}

type converter struct {
	tokens *html.Tokenizer
	links  linker
	text   layout

	unseen     atom.Atom        // the open element whose content is not shown, or zero
	code       *strings.Builder // the text of the open <pre>, or nil
	lists      []list           // those that are open, the innermost last
	hasTitle   bool
	rowHasCell bool
}

type list struct {
	isNumbered bool
	next       int
}

func (c *converter) add(token html.Token) {
	// The tokenizer would take what follows these for text, markup and all.
	if token.Type == html.SelfClosingTagToken || token.DataAtom == atom.Noscript {
		c.tokens.NextIsNotRawText()
	}
	isStart := token.Type == html.StartTagToken || token.Type == html.SelfClosingTagToken
	switch {
	case c.unseen != 0:
		if token.Type == html.EndTagToken && token.DataAtom == c.unseen {
			c.unseen = 0
		}
	case token.Type == html.StartTagToken && c.isUnseen(token.DataAtom):
		c.unseen = token.DataAtom
	case c.code != nil:
		c.addToCode(token)
	case token.Type == html.TextToken:
		c.text.writeWords(token.Data)
	case isStart:
		c.start(token)
	case token.Type == html.EndTagToken:
		c.end(token.DataAtom)
	}
}

func (c *converter) isUnseen(element atom.Atom) bool {
	switch element {
	case atom.Script, atom.Style, atom.Template, atom.Iframe, atom.Noembed, atom.Noframes:
		return true
	case atom.Title: // a later one is an icon's
		return c.hasTitle
	}
	return false
}

func (c *converter) start(tag html.Token) {
	switch tag.DataAtom {
	case atom.Base:
		c.links.rebase(attribute(tag, "href"))
	case atom.Title:
		c.hasTitle = true
		c.text.begin(paragraphGap, "Title: ")
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		level, _ := strconv.Atoi(strings.TrimPrefix(tag.Data, "h"))
		c.text.begin(paragraphGap, strings.Repeat("#", level)+" ")
	case atom.A:
		c.text.beginLink(c.links.target(attribute(tag, "href")))
	case atom.Img:
		c.addImage(attribute(tag, "alt"))
	case atom.Ul, atom.Ol:
		c.startList(tag)
	case atom.Li:
		c.text.begin(lineGap, c.nextItemMark())
	case atom.Tr, atom.Table:
		c.rowHasCell = false
		c.text.end(gapAround(tag.DataAtom))
	case atom.Td, atom.Th:
		c.text.beginCell(!c.rowHasCell)
		c.rowHasCell = true
	case atom.Blockquote:
		c.text.begin(paragraphGap, "> ")
	case atom.Pre:
		c.code = new(strings.Builder)
	case atom.Sup: // or ten squared would read as 102
		c.text.write("^")
	case atom.Del, atom.S, atom.Strike:
		c.text.write("~~")
	default:
		c.text.separate(gapAround(tag.DataAtom))
	}
}

func (c *converter) end(element atom.Atom) {
	switch element {
	case atom.A:
		c.text.endLink()
	case atom.Ul, atom.Ol:
		c.lists = c.lists[:max(len(c.lists)-1, 0)]
		c.text.end(c.gapAroundList())
	case atom.Title, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Blockquote, atom.Table:
		c.text.end(paragraphGap)
	case atom.Li, atom.Tr:
		c.text.end(lineGap)
	case atom.Del, atom.S, atom.Strike:
		c.text.write("~~")
	default:
		c.text.separate(gapAround(element))
	}
}

// gapAround returns what sets an element apart from the text beside it.
func gapAround(element atom.Atom) gap {
	switch element {
	case atom.P, atom.Hr, atom.Table, atom.Dl, atom.Figure, atom.Form, atom.Fieldset, atom.Details, atom.Address,
		atom.Main, atom.Article, atom.Section, atom.Aside, atom.Nav, atom.Header, atom.Footer:
		return paragraphGap
	case atom.Div, atom.Br, atom.Tr, atom.Dt, atom.Dd, atom.Caption, atom.Figcaption, atom.Summary, atom.Legend,
		atom.Center, atom.Dialog, atom.Textarea, atom.Option:
		return lineGap
	case atom.Button, atom.Label, atom.Input, atom.Select:
		return wordGap
	}
	return noGap
}

func (c *converter) addImage(alt string) {
	alt = strings.TrimSpace(alt)
	if alt != "" {
		c.text.writeWords("(image: " + alt + ")")
	}
}

func (c *converter) startList(tag html.Token) {
	first, err := strconv.Atoi(attribute(tag, "start"))
	if err != nil {
		first = 1
	}
	c.text.separate(c.gapAroundList())
	c.lists = append(c.lists, list{isNumbered: tag.DataAtom == atom.Ol, next: first})
}

func (c *converter) gapAroundList() gap {
	if len(c.lists) > 0 {
		return lineGap
	}
	return paragraphGap
}

// nextItemMark counts an item of the innermost list, and returns what goes before its text.
func (c *converter) nextItemMark() string {
	const maxIndents = 8
	if len(c.lists) == 0 {
		return "- "
	}
	depth := len(c.lists) - 1
	indent := strings.Repeat("  ", min(depth, maxIndents))
	innermost := &c.lists[depth]
	if !innermost.isNumbered {
		return indent + "- "
	}
	number := innermost.next
	innermost.next++
	return indent + strconv.Itoa(number) + ". "
}

// addToCode keeps the text within a <pre> as it is. Highlighters end its lines in several ways.
func (c *converter) addToCode(token html.Token) {
	isEnd := token.Type == html.EndTagToken
	switch {
	case token.Type == html.TextToken:
		c.code.WriteString(token.Data)
	case isEnd && token.DataAtom == atom.Pre:
		c.endCode()
	case token.DataAtom == atom.Br:
		c.code.WriteString("\n")
	case isEnd && token.DataAtom == atom.Div && !strings.HasSuffix(c.code.String(), "\n"):
		c.code.WriteString("\n")
	}
}

// endCode writes the open <pre>, if there is one, between fences that its text cannot close.
func (c *converter) endCode() {
	if c.code == nil {
		return
	}
	code := strings.Trim(c.code.String(), "\n")
	c.code = nil
	if code == "" {
		return
	}
	fence := "```"
	for strings.Contains(code, fence) {
		fence += fence
	}
	c.text.separate(paragraphGap)
	c.text.write(fence + "\n" + code + "\n" + fence)
	c.text.separate(paragraphGap)
}

func attribute(tag html.Token, name string) string {
	for _, attr := range tag.Attr {
		if attr.Key == name {
			return attr.Val
		}
	}
	return ""
}
