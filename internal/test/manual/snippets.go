package manual

import (
	"go/parser"
	"go/token"
	"strings"
)

// Sources returns a page's Go snippets as files. The prelude is the start of a file, with the
// imports and variables that the snippets take for granted. A snippet sees what those before it declare.
func Sources(page, prelude string) (files []string) {
	var declarations, statements strings.Builder
	scopes := 0
	for _, block := range Blocks(page, "go") {
		if strings.HasPrefix(block, "package ") {
			files = append(files, block)
		} else if _, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+block, 0); err == nil {
			declarations.WriteString(block)
		} else {
			statements.WriteString("{\n" + block)
			scopes++
		}
	}
	return append(files, prelude+declarations.String()+"func _() (any, error) {\n"+statements.String()+strings.Repeat("}\n", scopes)+"return nil, nil\n}\n")
}
