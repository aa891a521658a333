package manual

import (
	"go/parser"
	"go/token"
	"strings"
)

// Sources returns a page's Go snippets as files. The prelude is the start of a file, with the
// imports and variables that the snippets take for granted. A snippet sees what those before it declare.
func Sources(page, prelude string) []string { return SourcesOf(Blocks(page, "go"), prelude) }

// SourcesOf is like [Sources], for some of a page's snippets.
func SourcesOf(blocks []string, prelude string) []string {
	var files []string
	var declarations, statements strings.Builder
	openScopes := 0
	for _, block := range blocks {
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

// ProviderSnippets returns those of docs/providers.md, in two lists that cannot be compiled in one
// module: Anthropic's SDK needs a version of invopop/jsonschema with which Genkit does not build.
func ProviderSnippets() (genkit, others []string) {
	for _, block := range Blocks("docs/providers.md", "go") {
		if strings.Contains(block, "genkitgate.") {
			genkit = append(genkit, block)
		} else {
			others = append(others, block)
		}
	}
	return genkit, others
}
