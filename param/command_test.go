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
	for _, values := range [][]string{{"--output=x"}, {"-"}, {"a\x00"}, {"\xff"}, {}, {"a", "b"}} {
		testenv.Refused(t, errOf(c.Bind(values...)), sinksafe.CodeInvalidValue, values)
	}
	testenv.Refused(t, errOf(c.Bind(strings.Repeat("a", 64<<10+1))), sinksafe.CodeTooLarge)
	testenv.Refused(t, errOf(param.Command{}.Bind()), sinksafe.CodeNoProof)
}

func TestRecheck(t *testing.T) {
	for target, code := range map[string]string{"../x": sinksafe.CodeOutsideRoot, "b": sinksafe.CodePathChanged} {
		root := testenv.Tree(t, map[string]string{"b": ""})
		argv, err := param.MustCommand("cat {}", allowlist.MustDir(root)).Bind("a")
		require.NoError(t, err)
		require.NoError(t, os.Symlink(target, filepath.Join(root, "a")))
		testenv.Refused(t, argv.Recheck(), code)
	}
}

func TestBadCommands(t *testing.T) {
	for i, err := range []error{
		errOf(param.NewCommand("")), errOf(param.NewCommand("{} a", anything)), errOf(param.NewCommand("a {}")), errOf(param.NewCommand("a", anything)),
		errOf(param.NewCommand("a {}", nil)), errOf(param.NewCommand("a --x={}", anything)), errOf(param.NewCommand("a 'b")),
		errOf(param.NewCommand("a | b")), errOf(param.NewCommand("a $HOME")), errOf(param.NewCommand(`sh -c "echo {}"`, anything)),
	} {
		assert.Error(t, err, "case %d", i)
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
		assert.ErrorContains(t, lineOf(param.NewCommand, line), "run as code", line)
	}
	for _, line := range []string{
		"git log --oneline {} --", "git -C {} status", "git switch -c {}", "grep -c {} a.txt", "grep -e {} a.txt", "echo sh -c {}", "wc -c {}",
		`sh -c 'echo "$1"' sh {}`, "bash report.sh {}", "python3 report.py -c {}", "python3 -m json.tool {}", "python3 -m tool -c {}", "node app.js {}",
		"awk '{print $1}' {}", "awk -v {} -f a.awk", "sed -n 1p {}", "sed -e 1d {}", "psql -d {} -c 'SELECT 1'",
		"timeout 5 cat {}", "env A=b python3 report.py {}", "find . -name {}", "docker logs {}", "go run ./tool {}",
	} {
		assert.NoError(t, lineOf(param.NewCommand, line), line)
	}
}
