package templating

import (
	"errors"
	"fmt"
	htmltemplate "html/template"
	"io"
	"strings"
	"text/template/parse"
)

// derivedSuffix is what html/template puts after the name of a sub-template, for the copy that
// it escapes for a place other than an element's content.
const derivedSuffix = "$htmltemplate_"

// escape returns a copy of source that html/template has escaped, and whose Templates method
// lists every template that it runs.
//
// That package hides the copies that it derives, so they would get no guards and no signals.
// But it uses a copy that is defined already. So each round defines those that the round
// before has called for, until none is hidden.
func escape(source *htmltemplate.Template) (*htmltemplate.Template, error) {
	for {
		escaped, err := escapedClone(source)
		if err != nil {
			return nil, err
		}
		hidden := hiddenTemplates(escaped)
		if len(hidden) == 0 {
			return escaped, nil
		}
		for _, name := range hidden {
			if err := defineDerived(source, name); err != nil {
				return nil, err
			}
		}
	}
}

func escapedClone(source *htmltemplate.Template) (*htmltemplate.Template, error) {
	clone, err := source.Clone()
	if err != nil {
		return nil, err
	}
	// The first execution escapes the template. Any other error is that of the missing data,
	// or of the writer.
	err = clone.Execute(closedWriter{}, nil)
	if escapeErr, ok := errors.AsType[*htmltemplate.Error](err); ok {
		return nil, escapeErr
	}
	return clone, nil
}

// A closedWriter stops a template at its first output.
type closedWriter struct{}

func (closedWriter) Write([]byte) (int, error) { return 0, io.ErrClosedPipe }

// defineDerived adds to source a copy of the template from which name is derived.
func defineDerived(source *htmltemplate.Template, name string) error {
	originalName, _, _ := strings.Cut(name, derivedSuffix)
	original := source.Lookup(originalName)
	if original == nil || original.Tree == nil {
		return fmt.Errorf("the source of the template %q is not known", name)
	}
	_, err := source.AddParseTree(name, original.Tree.Copy())
	return err
}

// hiddenTemplates returns the names of the templates that t runs but does not list.
func hiddenTemplates(t *htmltemplate.Template) []string {
	var hidden []string
	seen := map[string]bool{}
	queue := []string{t.Name()}
	for len(queue) > 0 {
		name := queue[0]
		queue = queue[1:]
		if seen[name] {
			continue
		}
		seen[name] = true

		called := t.Lookup(name)
		if called == nil {
			hidden = append(hidden, name)
		} else if called.Tree != nil {
			queue = append(queue, templatesCalledIn(called.Tree.Root)...)
		}
	}
	return hidden
}

func templatesCalledIn(root parse.Node) []string {
	var names []string
	walk(root, func(node parse.Node) {
		if call, ok := node.(*parse.TemplateNode); ok {
			names = append(names, call.Name)
		}
	})
	return names
}
