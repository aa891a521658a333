package toolkit_test

import (
	"fmt"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func inUTF16(text string, order unicode.Endianness, bom unicode.BOMPolicy) string {
	return must.Get(unicode.UTF16(order, bom).NewEncoder().String(text))
}

func TestReadFile(t *testing.T) {
	for _, test := range []struct {
		name, file string
		arguments  []any
		want       string
	}{
		{"a whole file", "a\nb\n", nil, "a\nb\n"},
		{"no final newline", "a\nb", nil, "a\nb"},
		{"CRLF", "a\r\nb\r\n", nil, "a\r\nb\r\n"},
		{"a BOM", "\ufeffa\n", nil, "a\n"},
		{"an empty file", "", nil, "[the file is empty]"},
		{"only a BOM", "\ufeff", nil, "[the file is empty]"},
		{"Latin-1", "caf\xe9\n", nil, `caf\x{E9}` + "\n"},
		{"UTF-16", inUTF16("茶\n😀\n", unicode.LittleEndian, unicode.UseBOM), nil, "茶\n😀\n"},
		{"UTF-16, big-endian", inUTF16("a\nb\n", unicode.BigEndian, unicode.UseBOM), []any{"start_line", 2}, "b\n"},
		{"UTF-16 with no BOM", inUTF16("tea 茶\n", unicode.LittleEndian, unicode.IgnoreBOM), nil, "tea 茶\n"},
		{"a binary file", "\x7fELF\x02\x00\x00\x00", nil, `["f" is a binary file of 8 bytes, and cannot be shown as text]`},
		{"a range", "a\nb\nc\nd\n", []any{"start_line", 2, "end_line", 3}, "b\nc\n[cut: these are lines 2 to 3, of a file of 8 bytes; read on with start_line=4]"},
		{"a range to the end", "a\nb\n", []any{"start_line", 2, "end_line", 2}, "b\n"},
		{"a range past the end", "a\nb", []any{"start_line", 2, "end_line", 1 << 40}, "b"},
		{"line numbers", "a\n\nc", []any{"start_line", 2, "line_numbers", true}, "2\t\n3\tc"},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := newProject(t, map[string]string{"f": test.file})
			assert.Equal(t, test.want, p.content("read_file", append(test.arguments, "path", "f")...))
		})
	}
}

var cutNote = regexp.MustCompile(`\[cut: [^\n]*start_line=(\d+)(?: and start_column=(\d+))?\]$`)

// pagesOf reads a file as its notes say to, and returns each result without its note.
func (p project) pagesOf(name string, maxBytes int, pairs ...any) []string {
	var pages []string
	line, column := 0, 0
	for {
		page := p.content("read_file", append(pairs, "path", name, "start_line", line, "start_column", column)...)
		require.LessOrEqual(p.t, len(page), maxBytes)
		require.True(p.t, utf8.ValidString(page))
		note := cutNote.FindStringSubmatch(page)
		if note == nil {
			return append(pages, page)
		}
		line, _ = strconv.Atoi(note[1])
		column, _ = strconv.Atoi(note[2])
		page = strings.TrimSuffix(page, note[0])
		if column > 0 {
			page = strings.TrimSuffix(page, "\n")
		}
		require.NotEmpty(p.t, page)
		pages = append(pages, page)
	}
}

func TestThePagesOfAFileAddUpToIt(t *testing.T) {
	p := newProject(t, nil).limitedTo(600)
	pieces := rapid.SampledFrom([]string{"a", "\n", "\r\n", "茶", "😀", "\xe9", strings.Repeat("long ", 50), strings.Repeat("茶", 90), strings.Repeat("\n", 120)})
	rapid.Check(t, func(r *rapid.T) {
		file := "x" + strings.Join(rapid.SliceOfN(pieces, 0, 40).Draw(r, "pieces"), "")
		testenv.Grow(t, p.top, map[string]string{"f": file})
		want := strings.ReplaceAll(file, "\xe9", `\x{E9}`)
		require.Equal(r, want, strings.Join(p.pagesOf("f", 600), ""))

		var unnumbered string
		for _, page := range p.pagesOf("f", 600, "line_numbers", true) {
			unnumbered += regexp.MustCompile(`(?m)^\d+\t`).ReplaceAllString(page, "")
		}
		require.Equal(r, want, unnumbered)
	})
}

func TestAHugeFileIsReadInBoundedMemory(t *testing.T) {
	const size = 24 << 20 // over the sink's limit on one read
	p := newProject(t, map[string]string{
		"lines": strings.Repeat("fifteen letters\n", size/16) + "the end",
		"line":  strings.Repeat("x", size) + "the end",
	})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	assert.Equal(t, "the end", p.content("read_file", "path", "lines", "start_line", size/16+1))
	assert.Equal(t, "the end", p.content("read_file", "path", "line", "start_column", size+1))
	assert.Contains(t, p.content("read_file", "path", "line"), "[cut: line 1 goes on")
	assert.Equal(t, fmt.Sprintf("lines:%d:the end\n", size/16+1), p.content("grep", "pattern", "the end", "path", "lines"))
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(size/2))
}
