package param_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/schema"
)

var anything = schema.MustPattern(`(?s).*`)

func TestCommandArgs(t *testing.T) {
	root := testenv.Tree(t, nil)
	c := param.MustCommand(`tool --format='%h | %s' "" '{}' {} {} {} {} {} --`,
		schema.MustPattern(`[\pL0-9/+]+`), allowlist.MustSet("main"), allowlist.MustMap(map[string]string{"short": "--oneline"}),
		allowlist.MustDir(root), allowlist.MustHosts("https://a.example"))
	values := []string{"fix/menü+v2", "main", "short", "./-a b", "https://A.example"}
	argv, err := c.Bind(values...)
	require.NoError(t, err)
	values[3], argv.Args()[0] = "../x", "rm"
	assert.Equal(t, []string{"tool", "--format=%h | %s", "", "{}", "fix/menü+v2", "main", "--oneline", root + "/-a b", "https://a.example/", "--"}, argv.Args())
	require.NoError(t, argv.Recheck())

	for i, code := range []string{sinksafe.CodeInvalidValue, sinksafe.CodeNotListed, sinksafe.CodeNotListed, sinksafe.CodeOutsideRoot, sinksafe.CodeInvalidURL} {
		values := []string{"x", "main", "short", "a", "https://a.example"}
		values[i] = "../x"
		assert.Contains(t, testenv.Refused(t, errOf(c.Bind(values...)), code).Error(), "value "+string(rune('1'+i)))
	}
}

func TestCommandRefusals(t *testing.T) {
	c := param.MustCommand("git log {} --", anything)
	for _, row := range []struct {
		name   string
		values []string
		code   string
	}{
		{"an option", []string{"--output=x"}, sinksafe.CodeInvalidValue},
		{"a lone dash", []string{"-"}, sinksafe.CodeInvalidValue},
		{"a NUL", []string{"a\x00"}, sinksafe.CodeInvalidValue},
		{"invalid UTF-8", []string{"\xff"}, sinksafe.CodeInvalidValue},
		{"too few values", nil, sinksafe.CodeInvalidValue},
		{"too many values", []string{"a", "b"}, sinksafe.CodeInvalidValue},
		{"too long", []string{strings.Repeat("a", 64<<10+1)}, sinksafe.CodeTooLarge},
	} {
		t.Run(row.name, func(t *testing.T) {
			testenv.Refused(t, errOf(c.Bind(row.values...)), row.code)
		})
	}
	testenv.Refused(t, errOf(param.Command{}.Bind()), sinksafe.CodeNoProof)
}

func TestRecheck(t *testing.T) {
	for _, row := range []struct{ name, target, code string }{
		{"a new symlink leads outside", "../x", sinksafe.CodeOutsideRoot},
		{"a new symlink leads to another file", "b", sinksafe.CodePathChanged},
	} {
		t.Run(row.name, func(t *testing.T) {
			root := testenv.Tree(t, map[string]string{"b": ""})
			argv, err := param.MustCommand("cat {}", allowlist.MustDir(root)).Bind("a")
			require.NoError(t, err)
			require.NoError(t, os.Symlink(row.target, filepath.Join(root, "a")))
			testenv.Refused(t, argv.Recheck(), row.code)
		})
	}
}

func TestBadCommands(t *testing.T) {
	for _, row := range []struct {
		name string
		err  error
		says string
	}{
		{"an empty line", errOf(param.NewCommand("")), "start with a program"},
		{"a slot as the program", errOf(param.NewCommand("{} a", anything)), "start with a program"},
		{"a slot with no rule", errOf(param.NewCommand("a {}")), "1 slots but 0 rules"},
		{"a rule with no slot", errOf(param.NewCommand("a", anything)), "0 slots but 1 rules"},
		{"a nil rule", errOf(param.NewCommand("a {}", nil)), "nil"},
		{"a slot within an argument", errOf(param.NewCommand("a --x={}", anything)), "whole argument"},
		{"an open quote", errOf(param.NewCommand("a 'b")), "not closed"},
		{"a pipe", errOf(param.NewCommand("a | b")), "no shell"},
		{"a variable", errOf(param.NewCommand("a $HOME")), "no shell"},
		{"a slot in quotes", errOf(param.NewCommand(`sh -c "echo {}"`, anything)), "only text"},
	} {
		t.Run(row.name, func(t *testing.T) {
			assert.ErrorContains(t, row.err, row.says)
		})
	}
	assert.Panics(t, func() { param.MustCommand("sh -c {}", anything) })
}

// lineOf passes a variable as a constant, which generic inference allows.
func lineOf[C ~string](define func(C, ...param.Rule) (param.Command, error), line string) error {
	return errOf(define(C(line), anything))
}

func TestInterpreterLint(t *testing.T) {
	for _, line := range []string{
		"sh -c {}", "/bin/bash -lc {}", "bash -o pipefail -c {}", "bash -c -e {}", "bash -c -- {}", "zsh {}", "bash --rcfile x {}",
		"python3.12 -c {}", "python3 -m {}", "python -W ignore {}", "node --eval {}", "node -r ./a.js {}", "perl -e 1 -e {}", "perl -ne {}", "ruby -e {}", "php -r {}",
		"awk {} a.txt", "awk -F , {}", "sed -n {} a.txt", "sed a.txt -e {}", "psql shop -c {}", "sqlite3 a.db {}", "git -c {} log", "ssh host ls {}",
		`C:\Windows\CMD.EXE /c {}`, "pwsh -Command {}", "deno eval {}",
		"env {}", "env A=b sh -c {}", "sudo -u bob {}", "timeout 5s {}", "nice -n 5 timeout 5 python3 {}", "xargs {}", "busybox sh -c {}",
		"find . -exec {} ';'", "find . -exec sh -c {} ';'", "docker exec app sh -c {}", "uv run {}",
	} {
		t.Run("refuses "+line, func(t *testing.T) {
			assert.ErrorContains(t, lineOf(param.NewCommand, line), "run as code")
		})
	}
	for _, line := range []string{
		"git log --oneline {} --", "git -C {} status", "git switch -c {}", "grep -c {} a.txt", "grep -e {} a.txt", "echo sh -c {}", "wc -c {}",
		`sh -c 'echo "$1"' sh {}`, "bash report.sh {}", "python3 report.py -c {}", "python3 -m json.tool {}", "python3 -m tool -c {}", "node app.js {}",
		"awk '{print $1}' {}", "awk -v {} -f a.awk", "sed -n 1p {}", "sed -e 1d {}", "psql -d {} -c 'SELECT 1'",
		"timeout 5 cat {}", "env A=b python3 report.py {}", "find . -name {}", "docker logs {}", "go run ./tool {}",
	} {
		t.Run("allows "+line, func(t *testing.T) {
			assert.NoError(t, lineOf(param.NewCommand, line))
		})
	}
}
