package toolkit_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/gate/toolkit"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

func TestListingAndSearching(t *testing.T) {
	top := testenv.Tree(t, map[string]string{
		"main.go": "one\ntwo needle\nthree\nfour\nfive\nsix needle\n", "src/a.ts": "Needle\r\n", "src/deep/b.tsx": "ΟΔΟΣ",
		"app/[id]/page.tsx": "", "empty/": "", "alias": "-> src",
		"src/wide.txt": inUTF16("wide thread\n", unicode.LittleEndian, unicode.UseBOM), "src/min.js": strings.Repeat("x", 900) + "pin" + strings.Repeat("y", 900),
		"src/image": "needle\x00\x01\x02", "node_modules/left/index.js": "needle\n",
		".env": "needle", ".git/config": "needle", "private/c.go": "needle", "leak.go": "-> .env", "out.go": "-> " + testenv.Tree(t, map[string]string{"f": "needle"}) + "/f",
	})
	p := projectOf(t, allowlist.MustDir(top, allowlist.WithDeny("private")), nil)
	const passedOver = "[not searched: node_modules; to search such a folder, name it in path or the glob]"
	for _, test := range []struct {
		name, tool string
		arguments  []any
		want       string
	}{
		{"the top directory", "list_dir", nil, "alias@\napp/\nempty/\nmain.go\nnode_modules/\nsrc/\n"},
		{"an empty directory", "list_dir", []any{"path", "empty"}, "[the folder has nothing to list]"},
		{"one level", "glob", []any{"pattern", "*.go"}, "main.go\n"},
		{"every level", "glob", []any{"pattern", "**/*.go"}, "main.go\n" + passedOver},
		{"braces", "glob", []any{"pattern", "./src/**/*.{ts,tsx}"}, "src/a.ts\nsrc/deep/b.tsx\n"},
		{"braces around a slash", "glob", []any{"pattern", "src/{a.ts,deep/b.tsx}"}, "src/a.ts\nsrc/deep/b.tsx\n"},
		{"brackets in a name", "glob", []any{"pattern", "app/[id]/page.tsx"}, "app/[id]/page.tsx\n"},
		{"brackets in a name, and a star", "glob", []any{"pattern", "app/[id]/*.tsx"}, "app/[id]/page.tsx\n"},
		{"escaped brackets", "glob", []any{"pattern", `app/\[id\]/**`}, "app/[id]/page.tsx\n"},
		{"brackets as a class", "glob", []any{"pattern", "src/[ab].ts"}, "src/a.ts\n"},
		{"an absolute glob", "glob", []any{"pattern", top + "/src/*.ts"}, "src/a.ts\n"},
		{"an absolute glob and its directory", "glob", []any{"pattern", top + "/src/*.ts", "path", top + "/src"}, "src/a.ts\n"},
		{"an absolute glob of what is denied", "glob", []any{"pattern", top + "/private/**"}, "[no file matches]"},
		{"an absolute glob of one level", "grep", []any{"pattern", "(?i)needle$", "glob", top + "/*.*", "files_only", true}, "main.go\n"},
		{"from a directory", "glob", []any{"pattern", "*/*", "path", "src/"}, "src/deep/b.tsx\n"},
		{"from a symlink", "glob", []any{"pattern", "*.ts", "path", "alias"}, "alias/a.ts\n"},
		{"dependencies by name", "glob", []any{"pattern", "node_modules/**"}, "node_modules/left/index.js\n"},
		{"a denied directory by name", "glob", []any{"pattern", "{private,.git}/**"}, "[no file matches]"},
		{"a forgotten **", "glob", []any{"pattern", "*.ts"}, "[no file matches; only ** goes into subfolders, as in **/*.go]"},
		{"every file", "grep", []any{"pattern", "ne+dle"}, "main.go:2:two needle\nmain.go:6:six needle\n" + passedOver},
		{"dependencies by path", "grep", []any{"pattern", "needle", "path", "node_modules"}, "node_modules/left/index.js:1:needle\n"},
		{"any case, and the end of a CRLF line", "grep", []any{"pattern", "^needle$", "ignore_case", true, "path", "src"}, "src/a.ts:1:Needle\n"},
		{"any case of Greek", "grep", []any{"pattern", "οδος", "ignore_case", true, "path", "src"}, "src/deep/b.tsx:1:ΟΔΟΣ\n"},
		{"a glob at any depth", "grep", []any{"pattern", ".", "glob", "*.tsx", "files_only", true}, "src/deep/b.tsx\n" + passedOver},
		{"UTF-16", "grep", []any{"pattern", "thread|cotton", "path", "src"}, "src/wide.txt:1:wide thread\n"},
		{"context", "grep", []any{"pattern", "needle", "path", "main.go", "context", 1}, "main.go-1-one\nmain.go:2:two needle\nmain.go-3-three\nmain.go-5-five\nmain.go:6:six needle\n"},
		{"a long line", "grep", []any{"pattern", "pin", "path", "src"}, "src/min.js:1:…" + strings.Repeat("x", 125) + "pin" + strings.Repeat("y", 372) + "…\n"},
		{"nothing", "grep", []any{"pattern", "hay", "path", "src"}, "[no line matches]"},
	} {
		t.Run(test.name, func(t *testing.T) { assert.Equal(t, test.want, p.content(test.tool, test.arguments...)) })
	}
}

func TestAnAbsoluteGlobStaysInside(t *testing.T) {
	p := newProject(t, map[string]string{"a": ""})
	for _, pattern := range []string{"/*", p.top + "/../*", p.top + "-other/*", p.top + "//*"} {
		assert.Contains(t, p.refusal("glob", "pattern", pattern), "give the folder to search as path", pattern)
	}
}

func TestASearchThatFindsNothingNamesALikelyMistake(t *testing.T) {
	p := newProject(t, map[string]string{"src/a.go": "one\ntwo\na|b\n", "src/src/c,d.txt": "one\n"})
	const (
		several  = "for several globs use braces, as in *.{go,md}"
		repeated = "the glob starts inside path, so leave that folder out of it"
	)
	for _, test := range []struct {
		name, tool string
		arguments  []any
		want       string
	}{
		{"globs with a comma", "grep", []any{"pattern", "one", "glob", "*.go,*.md"}, "[no line matches; " + several + "]"},
		{"globs with a space", "glob", []any{"pattern", "**/*.go **/*.md"}, "[no file matches; " + several + "]"},
		{"a comma in a name", "glob", []any{"pattern", "**/c,*"}, "src/src/c,d.txt\n"},
		{"a comma in braces", "glob", []any{"pattern", "**/{*.c,*.h}"}, "[no file matches]"},
		{"the directory twice", "glob", []any{"pattern", "src/*.go", "path", "src"}, "[no file matches; " + repeated + "]"},
		{"the directory twice in grep", "grep", []any{"pattern", "one", "glob", "./src/**/*.go", "path", "src/"}, "[no line matches; " + repeated + "]"},
		{"a directory in its namesake", "glob", []any{"pattern", "src/*.txt", "path", "src"}, "src/src/c,d.txt\n"},
		{"a right glob and no such line", "grep", []any{"pattern", "six", "glob", "src/*.txt", "path", "src"}, "[no line matches]"},
		{"grep's basic syntax", "grep", []any{"pattern", `one\|two`}, `[no line matches; \| is a plain bar, and alternatives are written a|b]`},
		{"a plain bar", "grep", []any{"pattern", `a\|b`}, "src/a.go:3:a|b\n"},
		{"two lines", "grep", []any{"pattern", `one\ntwo`}, `[no line matches; \n never matches, since each line is matched by itself]`},
		{"a plain backslash", "grep", []any{"pattern", `one\\n|two\\|six`}, "[no line matches]"},
	} {
		t.Run(test.name, func(t *testing.T) { assert.Equal(t, test.want, p.content(test.tool, test.arguments...)) })
	}
}

func TestACutListingSaysHowToGetTheRest(t *testing.T) {
	files := map[string]string{}
	for i := range 120 {
		files[fmt.Sprintf("file%03d", i)] = "x\nx\n"
	}
	whole := newProject(t, files)
	limited := whole.limitedTo(600)
	note := regexp.MustCompile(`\[cut: .*skip=(\d+)\]$`)
	for tool, arguments := range map[string][]any{"list_dir": nil, "glob": {"pattern", "*"}, "grep": {"pattern", "x"}} {
		t.Run(tool, func(t *testing.T) {
			var pages []string
			for skip, isCut := 0, true; isCut; {
				page := limited.content(tool, append(arguments, "skip", skip)...)
				require.LessOrEqual(t, len(page), 600)
				pages = append(pages, note.ReplaceAllString(page, ""))
				if isCut = note.MatchString(page); isCut {
					skip, _ = strconv.Atoi(note.FindStringSubmatch(page)[1])
				}
			}
			assert.Greater(t, len(pages), 2)
			assert.Equal(t, whole.content(tool, arguments...), strings.Join(pages, ""))
		})
	}
}

func TestASearchOfTooManyEntriesKeepsWhatItFound(t *testing.T) {
	top := testenv.Tree(t, map[string]string{"a": "", "b/1": "", "b/2": "", "b/3": ""})
	p := projectOf(t, allowlist.MustDir(top), []toolkit.Option{toolkit.WithFilesOptions(sink.WithMaxFileEntries(3))})
	assert.Equal(t, "a\n[cut: there was too much to search; give a smaller folder as path]", p.content("glob", "pattern", "**"))
}

func TestGrepGivesContextAcrossItsBlocks(t *testing.T) {
	const linesInBlock = 1 << 20 / 8
	for _, line := range []int{linesInBlock, linesInBlock + 1} {
		p := newProject(t, map[string]string{"f": strings.Repeat("haystak\n", line-1) + "needles\nhaystak\nhaystak\n"})
		want := fmt.Sprintf("f-%d-haystak\nf:%d:needles\nf-%d-haystak\n", line-1, line, line+1)
		assert.Equal(t, want, p.content("grep", "pattern", "needle", "context", 1))
	}
}

func TestGrepFindsWhatTheExpressionMatches(t *testing.T) {
	p := newProject(t, nil)
	terms := rapid.SampledFrom([]string{"a", "ab", "B", "ς", "|", "(a|bb)", "(b|)", "a*", "(ab)+", "(ba)?", "(?i:Ab)", ".", "^", "$"})
	rapid.Check(t, func(r *rapid.T) {
		pattern := strings.Join(rapid.SliceOfN(terms, 1, 5).Draw(r, "pattern"), "")
		line := rapid.StringOfN(rapid.SampledFrom([]rune("abABσΣς")), 0, 6, -1).Draw(r, "line")
		flags := rapid.SampledFrom([]string{"", "(?i)"}).Draw(r, "flags")
		testenv.Grow(t, p.top, map[string]string{"f": line + "\n"})
		found := p.content("grep", "pattern", pattern, "ignore_case", flags != "", "files_only", true)
		require.Equal(r, regexp.MustCompile(flags+pattern).MatchString(line), found == "f\n")
	})
}
