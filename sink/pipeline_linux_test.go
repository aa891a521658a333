package sink_test

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

func project() map[string]string {
	return map[string]string{
		"menu.txt": "tea;hot\ncoffee;hot\ntea;iced\nTea;hot\ntea;hot\n", "b.txt": "10\t茶\n9\ttea\n", "a b.md": "tea time\n", "big.log": strings.Repeat("a line of tea\n", 50_000),
		"-n": "dash\n", ".hidden": "tea\n", "[x].txt": "x\n", "empty/": "", "link.txt": "-> menu.txt", "linked": "-> src/deep",
		"src/main.go": "package main // tea\n", "src/main_test.go": "package main // tea\n", "src/deep/z.go": "// tea\n", "src-old/a.go": "tea\n", "vendor/v.go": "tea\n",
	}
}

// lines were written for this test. None names a file that is hidden.
var lines = strings.Split(strings.TrimSpace(`
pwd && echo done;
echo a  'b  c' "d\"e\$ \n" f\ g '' --- $'\t\x41\'' \* "*" a#b {} {a} $ a$ \~ # comment
echo -n a && echo -e 'a\tb'
echo * .h* */ */*.go src/*/* */main.go */absent ?.txt [a-b]* [!a-l]*.txt [[:alpha:]].txt \[x].* nothing* [ 'a '* s*/../b.txt
cat menu.txt - b.txt -n
cat -- -n
cat missing.txt 2>/dev/null && echo never
cat missing.txt src 2>&1 | wc -l
cat missing.txt 2>&1 2>/dev/null | cat
cat big.log | head -1
head -2 menu.txt && head -n2 menu.txt b.txt && head --lines=-4 menu.txt && head -c 1K big.log | tail -n +70
grep -E 'tea;(hot)$' menu.txt
grep -ic -e tea -e -x menu.txt b.txt
grep -f .hidden -1 -n menu.txt
grep absent menu.txt
grep tea ./* -l
grep -rl tea
grep -rn tea src vendor/
grep -r tea menu.txt
grep -rh tea src
grep -rc tea empty
grep -r absent .
grep -r tea missing
grep -Rl tea . --exclude-dir=vendor --exclude-dir 'd*/' --exclude='.*'
grep -r --include='*.go' --exclude='*_test.go' -A1 tea .
grep -rl --exclude='*.go' --include=main.go -- -* ./
sort menu.txt | uniq -c | sort -k1,1nr -k2 | head -3
sort -t$'\t' -k1n b.txt | cut -f2 | tr a-z A-Z | tr -d '\n'
cut -d';' -f1 --output-delimiter '' menu.txt | tr ';' -
wc -l *.txt && uniq -i menu.txt && tac b.txt | nl -ba | paste -sd, && sed -n '2,3p;$p' menu.txt
diff -u menu.txt b.txt
cmp menu.txt link.txt && md5sum b.txt && sha256sum b.txt && comm -12 .hidden .hidden
ls && ls -A1 src . && ls -R && ls -d */ && ls -ln b.txt linked/ && stat -c '%n %s %F' link.txt src/main.go
du -ab src vendor/ | sort -k2 | cut -f2
basename src/main.go .go && dirname /a/b/c
find
find . -name '*.go' -not -path './vendor/*' -o -name "*.md"
find src/ -mindepth 2 -depth
find . -maxdepth 1 -type f -size -2 -newer b.txt -printf '%f\n'
find . \( -name vendor -o -name deep \) -prune -o ! -type d -print
`), "\n")

func runLine(t *testing.T, shell *sink.Shell, c allowlist.Commands, line string) sink.Output {
	t.Helper()
	p, err := c.Check(line)
	require.NoError(t, err, line)
	out, err := shell.RunPipeline(t.Context(), capability.New(shell.AllowRunPipeline(c)), p)
	require.NoError(t, err, line)
	return out
}

func assertAsBash(t *testing.T, shell *sink.Shell, c allowlist.Commands, bashIn string) {
	for _, line := range lines {
		t.Run(line, func(t *testing.T) {
			var stdout, stderr strings.Builder
			bash := exec.Command("bash", "-c", line)
			bash.Dir = bashIn
			bash.Env = []string{"LANG=C.UTF-8", "PATH=/usr/bin:/bin"}
			bash.Stdout = &stdout
			bash.Stderr = &stderr
			_ = bash.Run()
			out := runLine(t, shell, c, line)
			assert.Equal(t, stdout.String(), string(out.Stdout))
			assert.Equal(t, stderr.String(), string(out.Stderr))
			assert.Equal(t, bash.ProcessState.ExitCode(), out.ExitCode)
		})
	}
}

func TestPipelinesGiveWhatBashGives(t *testing.T) {
	root := testenv.Tree(t, project())
	commands := allowlist.MustCommands(allowlist.MustDir(root), allowlist.ReadOnlyPrograms())
	forEachRunner(t, func(t *testing.T, shell *sink.Shell) {
		assertAsBash(t, shell, commands, root)
	})
}

func TestPipelinesActAsIfWhatIsDeniedWereAbsent(t *testing.T) {
	root, outside := testenv.Tree(t, project()), testenv.Tree(t, map[string]string{"tea.go": "tea outside"})
	commands := allowlist.MustCommands(allowlist.MustDir(root, allowlist.WithDeny("private*", "*.pem")), allowlist.ReadOnlyPrograms())
	shell := sink.NewShell()
	want := map[string]sink.Output{}
	for _, line := range lines {
		want[line] = runLine(t, shell, commands, line)
	}

	testenv.Grow(t, root, map[string]string{
		".env": "tea", ".git/deep/tea.go": "tea", "src/Private [1]/a/tea.go": "tea", "src/deep/key.pem": "tea", "vendor/.ssh/id": "tea", "a\nb.txt": "tea",
		"out": "-> " + outside, "out.txt": "-> " + outside + "/tea.go", "src/sneak.go": "-> ../.env",
	})
	for _, line := range lines {
		assert.Equal(t, want[line], runLine(t, shell, commands, line), line)
	}
}

func TestPipelineChecksEachStepAsItStarts(t *testing.T) {
	top := testenv.Tree(t, map[string]string{"in/a": "a", "out": "outside"})
	programs := append(allowlist.ReadOnlyPrograms(), allowlist.Program{Name: "ln", Flags: "-s -f", Rest: allowlist.TextArg()}, allowlist.Program{Name: "absent"})
	shell, commands := sink.NewShell(), allowlist.MustCommands(allowlist.MustDir(filepath.Join(top, "in")), programs)
	grant := capability.New(shell.AllowRunPipeline(commands))

	assert.EqualError(t, errOf(shell.RunPipeline(t.Context(), grant, must.Get(commands.Check("cat a | absent | cat")))), "cannot start absent: executable file not found in $PATH")
	out, err := shell.RunPipeline(t.Context(), grant, must.Get(commands.Check("cat a && ln -sf ../out a && cat a")))
	testenv.Refused(t, err, sinksafe.CodeOutsideRoot)
	assert.Equal(t, "a", string(out.Stdout))
}
