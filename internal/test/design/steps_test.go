package design

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// root is the directory of the module.
const root = "../../.."

// hiddenSteps lists the places in a file where one line takes several steps.
func hiddenSteps(files *token.FileSet, file *ast.File) []string {
	var found []string
	report := func(at ast.Node, what string) {
		found = append(found, fmt.Sprintf("%s: %s", files.Position(at.Pos()), what))
	}
	checkHeader := func(header ast.Stmt) {
		if header != nil && !declares(header) {
			report(header, "the header of a statement has an effect")
		}
	}

	loopHeaders := map[ast.Stmt]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.IfStmt:
			checkHeader(node.Init)
		case *ast.SwitchStmt:
			checkHeader(node.Init)
		case *ast.TypeSwitchStmt:
			checkHeader(node.Init)
		case *ast.ForStmt:
			loopHeaders[node.Init] = true
		case *ast.AssignStmt:
			if len(node.Rhs) > 1 && !loopHeaders[node] && !swaps(node) {
				report(node, "one statement makes several assignments")
			}
		}
		return true
	})
	return found
}

// declares reports whether a statement declares variables, as in "if err := f(); err != nil".
func declares(statement ast.Stmt) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	return ok && assignment.Tok == token.DEFINE
}

// swaps reports whether an assignment is "a, b = b, a", which is one step.
func swaps(assignment *ast.AssignStmt) bool {
	if len(assignment.Lhs) != 2 {
		return false
	}
	same := func(a, b ast.Expr) bool { return types.ExprString(a) == types.ExprString(b) }
	return same(assignment.Lhs[0], assignment.Rhs[1]) && same(assignment.Lhs[1], assignment.Rhs[0])
}

func TestEachStepHasALineOfItsOwn(t *testing.T) {
	files := token.NewFileSet()
	var found []string
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == "testdata" || entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		if !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return nil
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		found = append(found, hiddenSteps(files, file)...)
		return nil
	})
	require.NoError(t, err)
	for _, place := range found {
		t.Error(place)
	}
}

func TestHiddenStepsAreToldFromPlainOnes(t *testing.T) {
	for _, test := range []struct {
		name, statement string
		hides           bool
	}{
		{"a declaration in a header", "if err := f(); err != nil {}", false},
		{"two results of one call", "a, b = f()", false},
		{"a swap", "a, b = b, a", false},
		{"the variables of a loop", "for i, n := 0, 9; i < n; i++ {}", false},
		{"an assignment in a header", "if a = f(); a {}", true},
		{"a call in a header", "switch f(); a {}", true},
		{"two assignments", "a, b = true, -1", true},
	} {
		t.Run(test.name, func(t *testing.T) {
			files := token.NewFileSet()
			file, err := parser.ParseFile(files, "p.go", "package p\nfunc _() {"+test.statement+"}", 0)
			require.NoError(t, err)
			assert.Equal(t, test.hides, len(hiddenSteps(files, file)) > 0)
		})
	}
}
