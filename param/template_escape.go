package param

import (
	"errors"
	"fmt"
	html "html/template"
	"io"
	"strings"
	"text/template/parse"
)

// derivedMark is what html/template puts after the name of a sub-template, for the copy that
// it escapes for a place other than an element's content.
const derivedMark = "$htmltemplate_"

// escape returns a copy of source that html/template has escaped, and whose Templates are
// all that it runs. That package hides the copies that it derives, but uses one that is
// defined already. So each round defines those that the round before has called for.
func escape(source *html.Template) (*html.Template, error) {
	for {
		escaped, err := source.Clone()
		if err != nil {
			return nil, err
		}
		// The first execution escapes the template, and finds a source that cannot be escaped.
		err = escaped.Execute(closedWriter{}, nil)
		if e, ok := errors.AsType[*html.Error](err); ok {
			return nil, e
		}
		hidden := hiddenTemplates(escaped)
		if len(hidden) == 0 {
			return escaped, nil
		}
		for name := range hidden {
			originalName, _, _ := strings.Cut(name, derivedMark)
			original := source.Lookup(originalName)
			if original == nil || original.Tree == nil {
				return nil, fmt.Errorf("the source of the template %q is not known", name)
			}
			if _, err := source.AddParseTree(name, original.Tree.Copy()); err != nil {
				return nil, err
			}
		}
	}
}

// hiddenTemplates returns the names of the templates that t runs but does not list.
func hiddenTemplates(t *html.Template) map[string]bool {
	hidden, seen := map[string]bool{}, map[string]bool{}
	var visit func(parse.Node)
	visit = func(node parse.Node) {
		call, ok := node.(*parse.TemplateNode)
		if !ok || seen[call.Name] {
			return
		}
		seen[call.Name] = true
		called := t.Lookup(call.Name)
		if called == nil {
			hidden[call.Name] = true
		} else if called.Tree != nil {
			walk(visit, called.Tree.Root)
		}
	}
	visit(&parse.TemplateNode{Name: t.Name()})
	return hidden
}

type closedWriter struct{}

func (closedWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }
