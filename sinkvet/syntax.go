package sinkvet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// marked is the fact that a function's results, a type's values or a field are model output.
type marked struct{}

func (*marked) AFact()         {}
func (*marked) String() string { return "source" }

func (c *checker) isMarked(object types.Object) bool {
	return object != nil && object.Pkg() != nil && c.ImportObjectFact(object, new(marked))
}

func (c *checker) line(pos token.Pos) token.Position {
	p := c.Fset.Position(pos)
	return token.Position{Filename: p.Filename, Line: p.Line}
}

func directive(comment *ast.Comment, name string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(strings.TrimSpace(strings.TrimPrefix(comment.Text, "//")), "sinkvet:"+name)
	rest, _, _ = strings.Cut(rest, "//")
	return strings.TrimSpace(rest), ok
}

func (c *checker) readComments() {
	mark := func(names []*ast.Ident, groups ...*ast.CommentGroup) {
		for _, group := range groups {
			if group != nil && slices.ContainsFunc(group.List, func(comment *ast.Comment) bool { _, ok := directive(comment, "source"); return ok }) {
				for _, name := range names {
					c.ExportObjectFact(c.TypesInfo.Defs[name], new(marked))
				}
			}
		}
	}
	for _, file := range c.Files {
		hasCode := map[token.Position]bool{}
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.CallExpr:
				hasCode[c.line(n.Lparen)] = true
			case *ast.FuncDecl:
				mark([]*ast.Ident{n.Name}, n.Doc)
			case *ast.Field:
				mark(n.Names, n.Doc, n.Comment)
			case *ast.GenDecl:
				for _, spec := range n.Specs {
					if spec, ok := spec.(*ast.TypeSpec); ok {
						mark([]*ast.Ident{spec.Name}, n.Doc, spec.Doc, spec.Comment)
					}
				}
			}
			return true
		})
		for _, group := range file.Comments {
			for _, comment := range group.List {
				reason, ok := directive(comment, "ignore")
				at := c.line(comment.Pos())
				if !hasCode[at] { // so it is about the next line
					at.Line++
				}
				if ok && reason == "" {
					c.Reportf(comment.Pos(), "sinkvet:ignore needs a reason")
				} else if ok {
					c.ignored[at] = true
				}
			}
		}
	}
}

func isConstantType(t types.Type) bool {
	if slice, ok := t.(*types.Slice); ok {
		t = slice.Elem()
	}
	named, ok := t.(*types.Named)
	return ok && nameOf(named.Obj()) == library+"param.constant"
}

// checkConstants finds a function with a constant parameter that is used as a value. Only so
// can a type argument be inferred that lets a run-time string in.
func (c *checker) checkConstants() {
	for _, file := range c.Files {
		called := map[*ast.Ident]bool{}
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.CallExpr:
				switch fun := ast.Unparen(n.Fun).(type) {
				case *ast.SelectorExpr:
					called[fun.Sel] = true
				case *ast.Ident:
					called[fun] = true
				}
			case *ast.Ident:
				fn, ok := c.TypesInfo.Uses[n].(*types.Func)
				if ok && !called[n] && !c.ignored[c.line(n.Pos())] &&
					slices.ContainsFunc(slices.Collect(fn.Signature().Params().Variables()), func(p *types.Var) bool { return isConstantType(p.Type()) }) {
					c.Reportf(n.Pos(), "param.%s is used as a value, which can smuggle a run-time string into its constant parameter; call it with a constant", fn.Name())
				}
			}
			return true
		})
	}
}
