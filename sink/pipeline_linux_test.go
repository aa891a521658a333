package sink_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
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
cat missing.txt; echo next; cat missing.txt || echo none && echo both
true || echo never && false || false --help; true --version
grep -q tea menu.txt && cd src || cd vendor; ls; pwd
grep -q absent menu.txt && cd src || cd vendor; ls; pwd
cd src && cat ../b.txt *.go deep/* && ls -R && grep -rl tea && find . -name '*.go' | sort && du -ab deep | cut -f2 && cd .. && cat b.txt
cd missing 2>/dev/null || echo stayed; cd missing/.. 2>/dev/null; pwd
cd linked && pwd && pwd -P && ls .. && cat ../main.go && cd .. && pwd && ls
cd linked/.. && pwd; cd linked; cd ../deep && pwd; cd ../../ven* && pwd
cd -- ./src//deep/. && pwd | cat && grep -r tea ..
cat menu.txt missing.txt >/dev/null; cat missing.txt >/dev/null 2>&1 || cat missing.txt &>/dev/null
cat menu.txt missing.txt 2>&1 >/dev/null | wc -l
test -f menu.txt && [ -d src ] && [ ! -e missing ] && [ -L link.txt ] && test link.txt -ef menu.txt && [ -s b.txt ] && echo yes
[ a = b ] || [ -z a ] || test 1 -gt 2 || test || [ '' ] || [ ! = a ] || [ ! -n a ] || test --help
sed -n '/coffee/,/Tea/p' menu.txt; sed -n '/^TEA/I{=;p}' menu.txt; sed -ne '/iced/,+1p' -e '$p' menu.txt; sed '/tea/!d;3q' menu.txt
sed -E 's/(.*);(.*)/\2 w \1/g' menu.txt; ls src/*/* | sed 's/[^/]*$//; s|/|_|2; s/[[:space:]]*$/e/'; sed -n '\,;h,p;1~2l' menu.txt
printf '%s\n' a b; printf -- '-- %-5s|%3.1s%%\t\101\n' a bc; printf 'a\n' b; printf ''
od -c b.txt; od -An -tx1 -N4 b.txt; rev menu.txt; date -u +%%
`), "\n")

// severalLines are those that hold a newline.
var severalLines = []string{"# first\ncd src # second\n\nls &&\n  cat main.go |\n wc \\\n -l\n", "sed -n '1p\n3p' menu.txt\necho '#\\\na'"}

func runLine(t *testing.T, shell *sink.Shell, c allowlist.Commands, line string) sink.Output {
	t.Helper()
	p, err := c.Check(line)
	require.NoError(t, err, line)
	out, err := shell.RunPipeline(t.Context(), capability.New(shell.AllowRunPipeline(c)), p)
	require.NoError(t, err, line)
	return out
}

func assertAsBash(t *testing.T, shell *sink.Shell, c allowlist.Commands, bashIn string) {
	for _, line := range slices.Concat(lines, severalLines) {
		t.Run(line, func(t *testing.T) {
			assert.Equal(t, runInBash(bashIn, line), outcomeOf(runLine(t, shell, c, line)))
		})
	}
}

type outcome struct {
	stdout, stderr string
	exitCode       int
}

func outcomeOf(out sink.Output) outcome {
	return outcome{string(out.Stdout), string(out.Stderr), out.ExitCode}
}

// bashPrefix is what bash puts before an error of cd.
var bashPrefix = regexp.MustCompile(`bash: line \d+: `)

func runInBash(dir, line string) outcome {
	var stdout, stderr strings.Builder
	bash := exec.Command("bash", "-c", line)
	bash.Dir = dir
	bash.Env = []string{"LANG=C.UTF-8", "PATH=" + os.Getenv("PATH"), "HOME=/nonexistent"}
	bash.Stdout = &stdout
	bash.Stderr = &stderr
	_ = bash.Run()
	return outcome{bashPrefix.ReplaceAllString(stdout.String(), ""), bashPrefix.ReplaceAllString(stderr.String(), ""), bash.ProcessState.ExitCode()}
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

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func TestGeneratedListsGiveWhatBashGives(t *testing.T) {
	root := testenv.Tree(t, project())
	testenv.Grow(t, root, map[string]string{"src/up": "-> ..", "src/deep/side": "-> ../../vendor"})
	commands := allowlist.MustCommands(allowlist.MustDir(root), allowlist.ReadOnlyPrograms())
	shell := sink.NewShell()
	random := rand.New(rand.NewPCG(1, 1))
	accepted := 0
	rounds := testenv.Rounds(200)
	for range rounds {
		line := ""
		for range 1 + random.IntN(6) {
			name := pick(random, "src", "src", "deep", "linked", "linked", "up", "side", "..", ".", "missing", "vendor", root+"/src") +
				pick(random, "", "", "", "", "/", "/..", "/deep", "/up", "/../src")
			line += pick(random, "cd "+name, "cd "+name, "cd "+name, "ls "+name, "test -d "+name, "echo "+name+"/*.go", "cat z.go | wc -l", "pwd -P", "true", "false")
			line += pick(random, "", "", "", " 2>&1", " 2>/dev/null", " >/dev/null", " >/dev/null 2>&1", " 2>&1 >/dev/null")
			line += pick(random, " && ", " && ", " || ", "; ", "\n")
		}
		line += "pwd"
		if _, err := commands.Check(line); err != nil {
			require.Contains(t, []string{sinksafe.CodeOutsideRoot, sinksafe.CodeTooLarge}, sinksafe.Code(err), line)
			continue
		}
		accepted++
		require.Equal(t, runInBash(root, line), outcomeOf(runLine(t, shell, commands, line)), line)
	}
	assert.Greater(t, accepted, rounds/2)
}

func TestALineIsCheckedWhereItDoesRun(t *testing.T) {
	top := testenv.Tree(t, map[string]string{"in/a": "inside", "in/sub/a": "sub", "in/gone/": "", "a": "outside"})
	text := allowlist.TextArg()
	programs := append(allowlist.ReadOnlyPrograms(),
		allowlist.Program{Name: "ln", Flags: "-s", Rest: text}, allowlist.Program{Name: "sh", Flags: "-c", Rest: text, FollowsCd: true},
		allowlist.Program{Name: "mkdir", Rest: text}, allowlist.Program{Name: "rmdir", Rest: text},
	)
	commands := allowlist.MustCommands(allowlist.MustDir(filepath.Join(top, "in")), programs)
	shell := sink.NewShell()
	grant := capability.New(shell.AllowRunPipeline(commands))

	assert.Equal(t, "inside", string(runLine(t, shell, commands, "mkdir new && cd new && cat ../a").Stdout))
	for _, row := range []struct{ name, line, code string }{
		{"a cd that was expected to work fails", "rmdir gone; cd gone; cat ../a || true", sinksafe.CodeOutsideRoot},
		{"a symlink appears before the cd", "ln -s .. exit; cd exit && cat a", sinksafe.CodeOutsideRoot},
		{"a symlink replaces the directory", "cd sub; sh -c 'cd .. && mv sub old && ln -s . sub'; cat ../a", sinksafe.CodePathChanged},
	} {
		t.Run(row.name, func(t *testing.T) {
			out, err := shell.RunPipeline(t.Context(), grant, must.Get(commands.Check(row.line)))
			testenv.Refused(t, err, row.code)
			assert.Empty(t, out.Stdout)
		})
	}
}
