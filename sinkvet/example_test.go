package sinkvet_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/sinksafe/sinksafe/sinkvet"
)

// This runs the analyzer on a small module. A command of your own needs only
// multichecker.Main(sinkvet.Analyzer), with any other analyzers beside it.
func Example() {
	const source = `package notes

import "os"

//sinkvet:source
func askModel() string { return "" }

func fixed() ([]byte, error)  { return os.ReadFile("todo.txt") }
func chosen() ([]byte, error) { return os.ReadFile(askModel()) }
`
	dir, err := os.MkdirTemp("", "notes")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	for name, text := range map[string]string{"go.mod": "module notes\n\ngo 1.26\n", "notes.go": source} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			log.Panic(err)
		}
	}

	loaded, err := packages.Load(&packages.Config{Mode: packages.LoadAllSyntax | packages.NeedModule, Dir: dir}, ".")
	if err != nil {
		log.Panic(err)
	}
	graph, err := checker.Analyze([]*analysis.Analyzer{sinkvet.Analyzer}, loaded, nil)
	if err != nil {
		log.Panic(err)
	}
	for _, root := range graph.Roots {
		if root.Err != nil {
			log.Panic(root.Err)
		}
		for _, report := range root.Diagnostics {
			fmt.Printf("line %d: %s\n", root.Package.Fset.Position(report.Pos).Line, report.Message)
		}
	}
	// Output: line 9: model output from notes.askModel reaches a path in os.ReadFile; use allowlist.Dir with sink.Files
}
