// Bench measures each guard beside its peer, and counts what the guards refuse of the corpora.
// It prints the tables of docs/figures.md, and needs all that the tests need.
//
//	go run . [-count 5] [-only regexp] [-write]
//
// It is a module of its own, so that the peers are no dependency of the library.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"regexp"
	"strings"
)

const page = "../../../docs/figures.md"

func main() {
	count := flag.Int("count", 5, "how many `runs` to take the median of")
	benchtime := flag.String("benchtime", "1s", "how long each run lasts, as for go test")
	only := flag.String("only", "", "run only the benchmarks that match this `regexp`, and no corpus test")
	write := flag.Bool("write", false, "put the tables into "+page)
	flag.Parse()
	log.SetFlags(0)
	if *write && *only != "" {
		log.Fatal("-write needs every figure, so it cannot go with -only")
	}

	speed, err := speedTables(*only, *count, *benchtime)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(speed)
	if *only != "" {
		return
	}
	corpus, err := corpusTables()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(corpus)
	if !*write {
		return
	}
	if err := rewrite(speed + corpus); err != nil {
		log.Fatal(err)
	}
}

// goTest fails where a test would skip, so that no figure goes missing unnoticed.
func goTest(dir string, args ...string) ([]byte, error) {
	cmd := exec.Command("go", append([]string{"test", "-timeout", "1h"}, args...)...) //nolint:gosec // the operator's own flags
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "CI=true")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s\n%s: %w", out, cmd, err)
	}
	return out, nil
}

func table(heading, columns string, rows []string) string {
	if rows == nil {
		return ""
	}
	rule := regexp.MustCompile(`[^|]+`).ReplaceAllString(columns, " --- ")
	return fmt.Sprintf("## %s\n\n%s\n%s\n%s\n\n", heading, columns, rule, strings.Join(rows, "\n"))
}

// rewrite replaces what stands between the two marks of the page.
func rewrite(tables string) error {
	const (
		start = "<!-- The command writes from here. -->\n\n"
		end   = "<!-- The command writes up to here. -->"
	)
	text, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	before, rest, _ := bytes.Cut(text, []byte(start))
	_, after, found := bytes.Cut(rest, []byte(end))
	if !found {
		return errors.New(page + " lacks its two marks")
	}
	return os.WriteFile(page, fmt.Appendf(nil, "%s%s%s%s%s", before, start, tables, end, after), 0o600) //nolint:gosec // a fixed name
}
