package param

import (
	html "html/template"
	"slices"
	"strings"
	"text/template/parse"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// html/template ends each action with the escapers for its place. The one for an
// element's content is followed by no other. Were it renamed, all HTML would be refused.
const (
	escaperPrefix  = "_html_template_"
	contentEscaper = escaperPrefix + "htmlescaper"
)

// admitMarkup takes a template that has been escaped, and puts a step before the
// escapers that lets allowlist.HTML through in content and refuses it elsewhere.
func admitMarkup(t *html.Template) {
	t.Funcs(html.FuncMap{
		"_content": func(value any) any {
			if h, ok := asHTML(value); ok {
				return html.HTML(h.String()) //nolint:gosec // that is what the proof is of
			}
			return value
		},
		"_elsewhere": func(value any) (any, error) {
			if _, ok := asHTML(value); ok {
				return nil, refuse.New(sinksafe.CodeInvalidValue, "the template prints HTML where only text can stand")
			}
			return value, nil
		},
	})
	for _, part := range t.Templates() {
		if part.Tree != nil {
			walk(guardAction, part.Tree.Root)
		}
	}
}

func asHTML(value any) (allowlist.HTML, bool) {
	if p, ok := value.(*allowlist.HTML); ok && p != nil {
		return *p, true
	}
	h, ok := value.(allowlist.HTML)
	return h, ok
}

func guardAction(node parse.Node) {
	action, ok := node.(*parse.ActionNode)
	if !ok {
		return
	}
	firstEscaper := slices.IndexFunc(action.Pipe.Cmds, func(c *parse.CommandNode) bool { return strings.HasPrefix(c.String(), escaperPrefix) })
	if firstEscaper <= 0 {
		return
	}
	name := "_elsewhere"
	if signalInHTML(action) == contentFollows {
		name = "_content"
	}
	guard := &parse.CommandNode{NodeType: parse.NodeCommand, Args: []parse.Node{parse.NewIdentifier(name)}}
	action.Pipe.Cmds = slices.Insert(action.Pipe.Cmds, firstEscaper, guard)
}

// signalInHTML says where an escaped action prints.
func signalInHTML(action *parse.ActionNode) signal {
	steps := action.Pipe.Cmds
	if steps[len(steps)-1].String() == contentEscaper {
		return contentFollows
	}
	return markupFollows
}
