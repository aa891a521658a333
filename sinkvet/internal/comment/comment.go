// Package comment reads the //sinkvet: comments.
package comment

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sinksafe/sinksafe/sinkvet/internal/load"
)

// Directives are what the comments of the analysed code say.
type Directives struct {
	// Sources are the functions, types and fields that have //sinkvet:source.
	Sources map[types.Object]bool
	// Faults are the directives that do nothing.
	Faults []Fault

	files   *token.FileSet
	ignored map[line]bool
}

// A Fault says why a directive does nothing.
type Fault struct {
	Pos     token.Pos
	Message string
}

const (
	misspelt        = "unknown directive; write //sinkvet:source, or //sinkvet:ignore with a reason"
	misplacedSource = "sinkvet:source does nothing here; put it on a function with a result, a type or a named field"
	unexplained     = "sinkvet:ignore needs a reason"
	misplacedIgnore = "sinkvet:ignore does nothing on a function; put it on a sink or a call, or list a sound check in sinkvet.yaml"
)

type line struct {
	file   string
	number int
}

// Read finds the directives in all packages of a program.
func Read(program *load.Program) *Directives {
	d := &Directives{Sources: map[types.Object]bool{}, files: program.SSA.Fset, ignored: map[line]bool{}}
	for _, pkg := range program.Packages {
		for _, file := range pkg.Files {
			d.readFile(file, pkg.Info)
		}
	}
	return d
}

// Ignores reports whether a //sinkvet:ignore is about the line of pos.
func (d *Directives) Ignores(pos token.Pos) bool {
	return len(d.ignored) > 0 && d.ignored[d.lineOf(pos)]
}

func (d *Directives) lineOf(pos token.Pos) line {
	position := d.files.Position(pos)
	return line{file: position.Filename, number: position.Line}
}

// directive reports whether a comment is //sinkvet:name, and returns the text after that.
func directive(comment *ast.Comment, name string) (string, bool) {
	text := strings.TrimSpace(strings.TrimPrefix(comment.Text, "//"))
	rest, ok := strings.CutPrefix(text, "sinkvet:"+name)
	next, _ := utf8.DecodeRuneInString(rest)
	if !ok || unicode.IsLetter(next) { // the end of //sinkvet:ignored is no reason
		return "", false
	}
	rest, _, _ = strings.Cut(rest, "//") // a further comment is not part of it
	return strings.TrimSpace(rest), true
}

// lookalike matches what was meant as a directive, and not a sentence that starts with "sinkvet: ".
var lookalike = regexp.MustCompile(`(?i)\A/[/*]\s*sinkvet(?::\w|\s*:\s*(?:source|ignore)\b)`)

func (d *Directives) readFile(file *ast.File, info *types.Info) {
	marks := marksIn(file, info)
	for _, group := range file.Comments {
		for _, comment := range group.List {
			_, isSource := directive(comment, "source")
			reason, isIgnore := directive(comment, "ignore")
			switch {
			case isSource:
				d.readSource(comment, marks[group])
			case isIgnore:
				d.readIgnore(file, comment, reason)
			case lookalike.MatchString(comment.Text):
				d.addFault(comment, misspelt)
			}
		}
	}
}

func (d *Directives) addFault(comment *ast.Comment, message string) {
	d.Faults = append(d.Faults, Fault{Pos: comment.Pos(), Message: message})
}

// marksIn returns what a //sinkvet:source in each group of comments would mark.
func marksIn(file *ast.File, info *types.Info) map[*ast.CommentGroup][]types.Object {
	marks := map[*ast.CommentGroup][]types.Object{}
	add := func(name *ast.Ident, groups ...*ast.CommentGroup) {
		for _, group := range groups {
			if object := info.Defs[name]; group != nil && object != nil {
				marks[group] = append(marks[group], object)
			}
		}
	}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Type.Results.NumFields() > 0 {
				add(node.Name, node.Doc)
			}
		case *ast.Field:
			for _, name := range node.Names {
				add(name, node.Doc, node.Comment)
			}
		case *ast.GenDecl:
			for _, spec := range node.Specs {
				if spec, ok := spec.(*ast.TypeSpec); ok {
					add(spec.Name, node.Doc, spec.Doc, spec.Comment)
				}
			}
		}
	}
	return marks
}

func (d *Directives) readSource(comment *ast.Comment, marked []types.Object) {
	if len(marked) == 0 {
		d.addFault(comment, misplacedSource)
	}
	for _, object := range marked {
		d.Sources[object] = true
	}
}

// readIgnore finds the line that a //sinkvet:ignore is about: its own if that may have a sink, and
// otherwise the next.
func (d *Directives) readIgnore(file *ast.File, comment *ast.Comment, reason string) {
	about := d.lineOf(comment.Pos())
	if !d.mayHaveSink(file, about) {
		about.number++
	}
	switch {
	case reason == "":
		d.addFault(comment, unexplained)
	case d.declaresFunction(file, about) && !d.mayHaveSink(file, about):
		d.addFault(comment, misplacedIgnore)
	default:
		d.ignored[about] = true
	}
}

// mayHaveSink reports whether a line has a call or a conversion, or sets a field.
func (d *Directives) mayHaveSink(file *ast.File, at line) bool {
	for node := range ast.Preorder(file) {
		if pos := sinkPos(node); pos.IsValid() && d.lineOf(pos) == at {
			return true
		}
	}
	return false
}

// sinkPos returns where a finding would sit if the node were a sink, or token.NoPos if it cannot be one.
func sinkPos(node ast.Node) token.Pos {
	switch node := node.(type) {
	case *ast.CallExpr:
		return node.Lparen
	case *ast.KeyValueExpr:
		return node.Colon
	case *ast.AssignStmt:
		if field, ok := node.Lhs[0].(*ast.SelectorExpr); ok {
			return field.Sel.Pos()
		}
	}
	return token.NoPos
}

func (d *Directives) declaresFunction(file *ast.File, at line) bool {
	return slices.ContainsFunc(file.Decls, func(decl ast.Decl) bool {
		_, isFunction := decl.(*ast.FuncDecl)
		return isFunction && d.lineOf(decl.Pos()) == at
	})
}
