package markdown

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/text"

	"github.com/sinksafe/sinksafe/internal/invisible"
)

// Render returns HTML to which the policy has been applied.
func (p *Policy) Render(markdown string) ([]byte, error) {
	if err := p.checkInput(len(markdown)); err != nil {
		return nil, err
	}
	source := invisible.Clean(markdown)
	if err := checkShape(source); err != nil {
		return nil, err
	}
	doc := parse(source)
	if err := (&judge{Policy: p, source: source}).children(doc); err != nil {
		return nil, err
	}
	out := bytes.NewBuffer(make([]byte, 0, len(source)+len(source)/2))
	if err := toHTML.Render(out, source, doc); err != nil {
		return nil, err
	}
	if bytes.Contains(source, []byte("&#")) { // an entity can stand for a hiding character
		return invisible.Clean(out.String()), p.checkOutput(out.Len())
	}
	return out.Bytes(), p.checkOutput(out.Len())
}

// A judge applies the policy to a tree.
type judge struct {
	*Policy
	source   []byte
	expanded int // bytes of destinations and titles, which references repeat
}

func (j *judge) children(parent ast.Node) (err error) {
	var open []*ast.RawHTML
	for n, next := parent.FirstChild(), ast.Node(nil); n != nil && err == nil; n = next {
		if next, err = n.NextSibling(), j.children(n); err != nil {
			break
		}
		switch n := n.(type) {
		case *ast.Link:
			err = j.target(n, &n.Destination, n.Title, j.Link)
		case *ast.Image:
			err = j.target(n, &n.Destination, n.Title, j.Image)
		case *ast.AutoLink:
			j.autoLink(n)
		case *ast.Text:
			j.trimBeforeBreak(n)
			j.urlsIn(n)
		case *ast.RawHTML:
			open = j.pair(open, n)
		}
	}
	for _, tag := range open {
		j.show(tag)
	}
	return err
}

// target leaves only the text of a link or an image that is not listed.
func (j *judge) target(n ast.Node, destination *text.SingleLineValue, title text.MultiLineValue, listed func(string) string) error {
	written := destination.Value(j.source)
	url := listed(written)
	if j.expanded += len(written) + len(url) + len(title.Value(j.source)); url != "" {
		*destination = plain(url)
		return j.checkOutput(j.expanded)
	}
	parent, before := n.Parent(), " ("
	if !n.HasChildren() {
		before = "("
	}
	for child := n.FirstChild(); child != nil; child = n.FirstChild() {
		n.RemoveChild(child)
		parent.InsertBefore(n, child)
	}
	if host := hostOf(written); host != "" && n.Kind() == ast.KindLink {
		parent.InsertBefore(n, ast.NewText(plain(before)))
		parent.InsertBefore(n, ast.NewCodeSpan(plain(host)))
		parent.InsertBefore(n, ast.NewText(plain(")")))
	}
	parent.RemoveChild(n)
	return j.checkOutput(j.expanded)
}

func (j *judge) autoLink(n *ast.AutoLink) {
	label, written := n.Label.Value(j.source), n.Text.Value(j.source)
	switch url := j.bareLink(label); {
	case label == written && startOfURL(label) == 0 && strings.ContainsFunc(label, func(r rune) bool { return r >= 0x2E80 }):
		rest := ast.NewText(plain(label)) // goldmark takes in the Chinese that follows a URL
		n.Parent().ReplaceChild(n, rest)
		j.urlsIn(rest)
	case url != "":
		n.Destination = plain(url)
	case startOfURL(label) == 0 && hostOf(label) != "":
		n.Parent().ReplaceChild(n, ast.NewCodeSpan(plain(hostOf(label))))
	default: // an email address, or a scheme such as std: in <std::string>
		n.Parent().ReplaceChild(n, ast.NewText(plain(written)))
	}
}

// urlsIn handles the URLs that GFM leaves as text, such as one that follows a colon or a
// Han character. A mail reader would link them.
func (j *judge) urlsIn(n *ast.Text) {
	if raw := n.Value.Bytes(j.source); !bytes.Contains(raw, []byte("://")) && !bytes.HasPrefix(raw, []byte("www.")) {
		return
	}
	rest, parent := n.Value.Value(j.source), n.Parent()
	for start := startOfURL(rest); start >= 0; start = startOfURL(rest) {
		end := (&filter{text: rest, beyond: '\n'}).endOfURL(start)
		label := rest[start:end]
		var found ast.Node = ast.NewCodeSpan(plain(cmp.Or(hostOf(label), "link")))
		if url := j.bareLink(label); url != "" && withinLink(parent) {
			found = ast.NewText(plain(label))
		} else if url != "" {
			found = ast.NewAutoLink(plain(url), plain(label))
		}
		parent.InsertBefore(n, ast.NewText(plain(rest[:start])))
		parent.InsertBefore(n, found)
		rest = rest[end:]
	}
	n.Value = plain(rest)
}

func withinLink(n ast.Node) bool {
	for levels := 0; n != nil && levels < maxDepth; n, levels = n.Parent(), levels+1 {
		if n.Kind() == ast.KindLink || n.Kind() == ast.KindImage {
			return true
		}
	}
	return false
}

// trimBeforeBreak removes the spaces that goldmark leaves when it also looks for bare URLs.
func (j *judge) trimBeforeBreak(n *ast.Text) {
	for ok := n.HardLineBreak(); ok; n, ok = n.PreviousSibling().(*ast.Text) {
		kept := strings.TrimRight(n.Value.Value(j.source), " ")
		if n.Value = plain(kept); kept != "" {
			return
		}
	}
}

// pair keeps a tag only with its partner, so that none reaches into the page around.
func (j *judge) pair(open []*ast.RawHTML, tag *ast.RawHTML) []*ast.RawHTML {
	switch written := tag.Value.Value(j.source); {
	case hasPrefixFold(written, "<br"):
	case written[1] != '/':
		return append(open, tag)
	case len(open) > 0 && strings.EqualFold(open[len(open)-1].Value.Value(j.source)[1:], written[2:]):
		return open[:len(open)-1]
	default:
		j.show(tag)
	}
	return open
}

func (j *judge) show(tag *ast.RawHTML) {
	tag.Parent().ReplaceChild(tag, ast.NewText(plain(tag.Value.Value(j.source))))
}

func plain(s string) text.SingleLineValue {
	return text.NewSingleLineValueFromString(s, text.IdentityDecoder)
}
