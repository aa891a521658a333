// Package manual reads the README and the pages under docs, for the tests that hold them to the code.
package manual

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/sinksafe/sinksafe/internal/must"
)

// Root returns the top folder of the checkout.
func Root() string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", "..")
}

// Pages returns the name of every page, from the top folder.
func Pages() []string {
	top := os.DirFS(Root())
	return append(must.Get(fs.Glob(top, "*.md")), must.Get(fs.Glob(top, "docs/*.md"))...)
}

// Text returns a page or any other file.
func Text(name string) string { return string(must.Get(fs.ReadFile(os.DirFS(Root()), name))) }

var fence = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

// Blocks returns a page's fenced code in one language.
func Blocks(page, language string) (blocks []string) {
	for _, m := range fence.FindAllStringSubmatch(Text(page), -1) {
		if m[1] == language {
			blocks = append(blocks, m[2])
		}
	}
	return blocks
}

// Prose returns a page without its fenced code.
func Prose(page string) string { return fence.ReplaceAllString(Text(page), "") }

// Rows returns the cells of the rows in a page's tables, without the headers.
func Rows(page string) (rows [][]string) {
	for line := range strings.Lines(Prose(page)) {
		if strings.HasPrefix(line, "| ---") {
			rows = rows[:len(rows)-1]
		} else if inner, ok := strings.CutPrefix(strings.TrimSuffix(line, "|\n"), "|"); ok {
			cells := strings.Split(inner, " |")
			for i := range cells {
				cells[i] = strings.TrimSpace(cells[i])
			}
			rows = append(rows, cells)
		}
	}
	return rows
}
