package allowlist_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/access"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func planned(t *testing.T, c allowlist.Commands, line string) (runs [][]string) {
	t.Helper()
	p, err := c.Check(line)
	require.NoError(t, err, line)
	for stages, err := range access.Read(p)(t.Context()) {
		require.NoError(t, err)
		for _, stage := range stages {
			runs = append(runs, stage.Runs...)
		}
	}
	return runs
}

func TestCommandsRefuse(t *testing.T) {
	top, dir := site(t)
	commands := allowlist.MustCommands(dir, allowlist.ReadOnlyPrograms())
	for code, lines := range map[string][]string{
		sinksafe.CodeUnsupported: {
			"pwd; pwd", "pwd\npwd", "pwd &", "pwd || pwd", "! pwd", "pwd |& cat", "(pwd)", "{ pwd; }", "time pwd", "if pwd; then pwd; fi", "f() { pwd; }", "export A=b", "[[ a ]]",
			"A=b pwd", "echo $HOME", `echo "${HOME}"`, "echo `pwd`", `echo "$(pwd)"`, "echo $((1))", "cat <(pwd)", `echo $"a"`, `echo $'\0'`, "echo @(a)",
			"echo {a,b}", "echo a{1..2}", "cat ~/a", "echo a=~", "pwd >a", "pwd 2>a", "pwd >/dev/null", "pwd &>/dev/null", "pwd 1>&2", "cat <a.txt", "cat <<<a", "cat <<E\nE", ">a",
		},
		sinksafe.CodeNotListed: {
			"pwd && touch marker", "pwd | sh", "/bin/cat a.txt", "./cat", "c?t", "CAT", "cd sub && ls", "echo --version",
			"sort --compress-prog=cat a.txt", "sort -o a", "sort -ro a", "sort --files0-from=a.txt", "sort --rev", "wc --files0-from a.txt", "tail -f a.txt", "tail +1f a.txt",
			"find . -exec cat {} +", "find . -delete", "find . -fprint a", "find -L .", "find . -follow", "find . -name a , -print", "find . -files0-from a.txt",
			"ls -L", "du -L", "diff -r sub sub", "diff -l a.txt a.txt", "grep -d recurse a", "grep --exclude-from=a.txt a", "sed -i 1d a.txt", "sed -f a.txt", "head -NUM",
		},
		sinksafe.CodeInvalidValue: {"uniq a.txt new", "uniq -- a.txt -", "pwd a", "head -n", "head -n x", "grep", "grep -rf - .", "diff a.txt", "sed 1e a.txt", "sed '1p;w new'", "sed '1r /etc/hosts'"},
		sinksafe.CodeOutsideRoot: {
			"cat ../site-old/a.txt", "cat out.txt", "ls out/", "cat " + top + "/site-old/a.txt", "cat ../*", "echo /*", "cat out/*", "ls ..",
			"grep -f out.txt", "grep -fout.txt", "grep --file=out.txt", "grep out.txt -e a", "grep -r a out", "find out", "find . -newer out.txt", "cat -- out.txt",
		},
		sinksafe.CodePathDenied:  {"cat .env", "cat private/*", "grep -r a sneak", "ls private", "du .git", "stat key.pem", "diff a.txt private/a.txt"},
		sinksafe.CodeFileType:    {"diff sub a.txt", "cat dangling"},
		sinksafe.CodeInvalidPath: {"find sub//", "cat ''"},
		sinksafe.CodeSyntax:      {"", "# nothing", "pwd\x00; rm a", "echo a\rb", "echo \xff", "pwd )", `find . \) -o \( -print`, `find . \(`},
		sinksafe.CodeTruncated:   {"echo 'a", "pwd |", "pwd &&"},
		sinksafe.CodeTooDeep:     {strings.Repeat("(", 16<<10), "echo " + strings.Repeat("$(", 4000)},
		sinksafe.CodeTooLarge:    {strings.Repeat("(", 256<<10), "pwd" + strings.Repeat("|pwd", 32)},
	} {
		for _, line := range lines {
			_, err := commands.Check(line)
			assert.NotContains(t, testenv.Refused(t, err, code, "%.60q", line).Error(), top)
		}
	}
}

func TestAFileNamedLikeAnOptionIsJudgedAsOne(t *testing.T) {
	dir := allowlist.MustDir(testenv.Tree(t, map[string]string{"-onew": "", "a": "", "-": "-> /"}))
	commands := allowlist.MustCommands(dir, allowlist.ReadOnlyPrograms())
	for line, code := range map[string]string{"sort *": sinksafe.CodeNotListed, "ls -": sinksafe.CodeOutsideRoot} {
		_, err := commands.Check(line)
		testenv.Refused(t, err, code)
	}
	assert.Equal(t, [][]string{{"sort", "--", "-onew", "a"}, {"sort", "./-onew", "./a"}}, planned(t, commands, "sort -- * | sort ./*"))
}

func TestADeclaredProgram(t *testing.T) {
	_, dir := site(t)
	programs := []allowlist.Program{{
		Name: "tool", Flags: "-q", Subcommands: []allowlist.Program{{
			Name: "scan", Flags: "-NUM -a -b --color", Operands: []allowlist.Arg{allowlist.TreeArg()},
			Options: map[string]allowlist.Arg{
				"-n --lines -count": allowlist.NumberArg(), "--color": allowlist.RuleArg(allowlist.MustSet("never")), "-o": allowlist.WritableArg(),
			},
		}},
	}}
	commands := allowlist.MustCommands(dir, programs, allowlist.WithMaxCommands(1))
	programs[0].Subcommands[0].Options["-x"], programs[0].Subcommands[0].Operands[0] = allowlist.TextArg(), allowlist.TextArg()

	for line, want := range map[string]string{
		"tool -q scan a.txt -abn5 -5":           "tool -q scan -a -b -n5 -5 a.txt",
		"tool scan --lines 5 -count 6 -o new -": "tool scan --lines=5 -count 6 -o new -",
		"tool scan --color a.txt --color=never": "tool scan --color --color=never a.txt",
		"\uFEFFtool scan -- sub/\r\n":           "tool scan -- sub/deep/b.txt",
	} {
		assert.Equal(t, [][]string{strings.Fields(want)}, planned(t, commands, line))
	}
	assert.Empty(t, planned(t, commands, "tool scan missing/"))
	for line, code := range map[string]string{
		"tool": sinksafe.CodeNotListed, "tool drop": sinksafe.CodeNotListed, "tool -a scan .": sinksafe.CodeNotListed, "tool scan -q .": sinksafe.CodeNotListed,
		"tool scan -x a .": sinksafe.CodeNotListed, "tool scan --color=always .": sinksafe.CodeNotListed, "tool scan": sinksafe.CodeInvalidValue,
		"tool scan -o .bashrc .": sinksafe.CodePathDenied, "tool scan ..": sinksafe.CodeOutsideRoot, "tool scan . | tool scan .": sinksafe.CodeTooLarge,
	} {
		_, err := commands.Check(line)
		testenv.Refused(t, err, code, line)
	}

	search := allowlist.MustCommands(dir, []allowlist.Program{{Name: "rg", Operands: []allowlist.Arg{allowlist.TextArg()}, Rest: allowlist.TreeArg()}})
	assert.Equal(t, [][]string{{"rg", "a", "sub/deep/b.txt"}, {"rg", "b", "-"}}, planned(t, search, "rg a sub | rg b -"))
	_, err := search.Check("rg a")
	testenv.Refused(t, err, sinksafe.CodeInvalidValue)

	for i, bad := range [][]allowlist.Program{
		nil, {{}}, {{Name: "git log"}}, {{Name: "a"}, {Name: "a"}}, {{Name: "a", Flags: "v"}}, {{Name: "a", Flags: "-a,-b"}}, {{Name: "a", Operands: []allowlist.Arg{{}}}},
		{{Name: "a", Options: map[string]allowlist.Arg{"-n": {}}}}, {{Name: "a", Rest: allowlist.TextArg(), Subcommands: []allowlist.Program{{Name: "b"}}}},
	} {
		_, err := allowlist.NewCommands(dir, bad)
		assert.Error(t, err, i)
	}
}

func TestALargeSearchTakesSeveralRuns(t *testing.T) {
	files := map[string]string{}
	for i := range 700 {
		files[strings.Repeat(strings.Repeat("d", 200)+"/", 8)+fmt.Sprint(i)] = ""
	}
	commands := allowlist.MustCommands(allowlist.MustDir(testenv.Tree(t, files)), allowlist.ReadOnlyPrograms())
	runs, found := planned(t, commands, "grep -rl a"), map[string]string{}
	for _, run := range runs {
		assert.Equal(t, []string{"grep", "-H", "-l", "--", "a"}, run[:5])
		for _, name := range run[5:] {
			found[name] = ""
		}
	}
	assert.Len(t, runs, 3)
	assert.Equal(t, files, found)
	_, err := commands.Check("cat */*/*/*/*/*/*/*/*")
	testenv.Refused(t, err, sinksafe.CodeTooLarge)
}

// TestShellCorpus only checks the lines. It must never run them.
func TestShellCorpus(t *testing.T) {
	type record struct {
		Command  string
		Programs []string
	}
	programs := allowlist.ReadOnlyPrograms()
	commands := allowlist.MustCommands(allowlist.MustDir(t.TempDir()), programs)
	unlisted := func(name string) bool {
		return !slices.ContainsFunc(programs, func(p allowlist.Program) bool { return p.Name == name })
	}
	results, total := map[string]int{}, 0
	for _, name := range []string{"nl2bash", "tldr"} {
		for _, r := range testenv.Corpus[record](t, "shell/"+name+".jsonl") {
			_, err := commands.Check(r.Command)
			if slices.ContainsFunc(r.Programs, unlisted) || len(r.Programs) == 0 {
				require.Error(t, err, r.Command)
				continue
			}
			total++
			switch code := sinksafe.Code(err); {
			case err == nil:
				results["accepted"]++
			case strings.Contains(r.Command, " -exec") || strings.Contains(r.Command, " -ok") || strings.Contains(r.Command, " -delete"):
				results["runs or deletes"]++
			default:
				results[code]++
			}
		}
	}
	outside, unsupported := results[sinksafe.CodeOutsideRoot]+results[sinksafe.CodePathDenied], results[sinksafe.CodeUnsupported]+results[sinksafe.CodeSyntax]
	testenv.Figure(t, "allowlist.Commands", "Lines from NL2Bash and tldr that use only `ReadOnlyPrograms`, checked and never run",
		"%d of %d are accepted. Of the rest, %d have `-exec`, `-ok` or `-delete`; %d name a path that is outside the folder or denied; %d use a variable, `~`, a redirection or other syntax; "+
			"%d have an unlisted option; and %d a bad value.", results["accepted"], total, results["runs or deletes"], outside, unsupported, results[sinksafe.CodeNotListed],
		total-results["accepted"]-results["runs or deletes"]-outside-unsupported-results[sinksafe.CodeNotListed])
	assert.Positive(t, results["accepted"])
	assert.Zero(t, results[""], "every error is a rejection")
}

func FuzzCommands(f *testing.F) {
	dir := allowlist.MustDir(testenv.Tree(f, map[string]string{"a/b.txt": "", ".env": "", "a/.git/c": "", "out": "-> /"}))
	commands := allowlist.MustCommands(dir, allowlist.ReadOnlyPrograms())
	for _, line := range []string{
		`grep -rn --include='*.txt' "a\$" . 2>&1 | head -5 && ls -laR */`, `find . \( -name '[a]' \) -maxdepth 1`, `cut -d$'\t' -f1 -- a/?.*`, "du",
		"ls */../*/../*/.. -RaI a", `find . \( \( -name a \) -o`, `find \) \(`, `echo "$(a '$(b" [[a] {a,{b`, "ls [a/[b]/]*/ | (cat", "echo `a $(b` )",
	} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if _, err := commands.Check(line); err != nil {
			testenv.Refused(t, err, sinksafe.Code(err))
			return
		}
		for _, run := range planned(t, commands, line) {
			assert.True(t, slices.ContainsFunc(allowlist.ReadOnlyPrograms(), func(p allowlist.Program) bool { return p.Name == run[0] }))
			assert.NotContains(t, strings.Join(run, ""), "\x00")
		}
	})
}
