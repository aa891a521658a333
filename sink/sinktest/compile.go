package sinktest

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

// The importer keeps what it has read, and is not safe for concurrent use.
var (
	compiling sync.Mutex
	files     = token.NewFileSet()
	exports   = importer.ForCompiler(files, "gc", openExportData)
)

// openExportData has the go tool compile a package, and opens the description of its API.
func openExportData(importPath string) (io.ReadCloser, error) {
	var stderr strings.Builder
	list := exec.Command("go", "list", "-export", "-f", "{{.Export}}", "--", importPath) //nolint:gosec // the test's own import
	list.Stderr = &stderr
	out, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, &stderr)
	}
	return os.Open(strings.TrimSpace(string(out)))
}

// Compiles fails the test unless source, a Go file, has no type error. It may import what the
// test's module can. Unused imports and variables are no error.
func Compiles(t testing.TB, source string) {
	t.Helper()
	if errs := typeErrors(source); errs != nil {
		t.Errorf("the source does not compile: %s\n%s", strings.Join(errs, "; "), source)
	}
}

// DoesNotCompile is the opposite of [Compiles]. Every error must contain reason, such as
// "as allowlist.Path value", so that a typo in the source cannot pass for the defence.
func DoesNotCompile(t testing.TB, source, reason string) {
	t.Helper()
	errs := typeErrors(source)
	if errs == nil {
		t.Errorf("the source compiles:\n%s", source)
		return
	}
	if reason == "" || !allContain(errs, reason) {
		t.Errorf("the source fails for another reason than %q: %s\n%s", reason, strings.Join(errs, "; "), source)
	}
}

func allContain(messages []string, part string) bool {
	for _, message := range messages {
		if !strings.Contains(message, part) {
			return false
		}
	}
	return true
}

// typeErrors returns the message of each error in source, but for unused imports and variables.
func typeErrors(source string) []string {
	compiling.Lock()
	defer compiling.Unlock()
	file, err := parser.ParseFile(files, "source.go", source, parser.SkipObjectResolution)
	if err != nil {
		return []string{err.Error()}
	}
	var messages []string
	collect := func(err error) {
		if !strings.Contains(err.Error(), " and not used") {
			messages = append(messages, err.Error())
		}
	}
	config := types.Config{Importer: exports, Error: collect}
	_, _ = config.Check(file.Name.Name, files, []*ast.File{file}, nil) // collect has had every error
	return messages
}
