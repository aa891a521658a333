package manual

import (
	"go/parser"
	"go/token"
	"strings"
)

// Sources returns a page's Go snippets as files. The prelude is the start of a file, with the
// imports and variables that the snippets take for granted. A snippet sees what those before it declare.
func Sources(page, prelude string) []string {
	var files []string
	var declarations, statements strings.Builder
	openScopes := 0
	for _, block := range Blocks(page, "go") {
		switch {
		case strings.HasPrefix(block, "package "):
			files = append(files, block)
		case isDeclarations(block):
			declarations.WriteString(block)
		default:
			statements.WriteString("{\n" + block)
			openScopes++
		}
	}
	body := statements.String() + strings.Repeat("}\n", openScopes)
	function := "func _() (any, error) {\n" + body + "return nil, nil\n}\n"
	return append(files, prelude+declarations.String()+function)
}

// isDeclarations reports whether code can stand at the top level of a file.
func isDeclarations(code string) bool {
	_, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+code, 0)
	return err == nil
}
