package main

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	readTea = `{"path":"tea.txt"}`
	toBlack = `{"path":"tea.txt","old":"green","new":"black"}`
	toGreen = `{"path":"tea.txt","old":"black","new":"green"}`
)

var done = says("Done.")

func TestAChangeNeedsAYes(t *testing.T) {
	for _, test := range []struct{ name, input, tea, told string }{
		{"y", "y\n", "black\n", "tea.txt"},
		{"yes with CRLF", " Yes\r\n", "black\n", "tea.txt"},
		{"y with no newline", "y", "black\n", "tea.txt"},
		{"n", "n\n", "green\n", "said no; do not retry"},
		{"an empty line", "\ny\n", "green\n", "said no; do not retry"},
		{"the end of the input", "", "green\n", "said no; do not retry"},
		{"a reason", "yes, but 乌龙\n", "green\n", "their reason: yes, but 乌龙"},
	} {
		t.Run(test.name, func(t *testing.T) {
			m := newMock(t, calls(call("1", "edit_file", toBlack)), done)
			out, err := m.run(test.input)
			require.NoError(t, err)
			assert.Contains(t, out, "-green\n+black\n")
			assert.Equal(t, test.tea, m.tea())
			assert.Contains(t, m.told("tool")[0], test.told)
		})
	}
}

func TestAWriteNeedsAYesToo(t *testing.T) {
	m := newMock(t, calls(call("1", "write_file", `{"path":"tea.txt","content":"black\n"}`)), done)
	out, err := m.run("")
	require.NoError(t, err)
	assert.Contains(t, out, "-green\n+black\n")
	assert.Equal(t, "green\n", m.tea())
}

func TestCallsAsServersSendThem(t *testing.T) {
	cutShort := func(arguments string) http.HandlerFunc {
		return replies("length", object{"tool_calls": []object{call("1", "edit_file", arguments)}})
	}
	for _, test := range []struct {
		name string
		turn http.HandlerFunc
		told []string
	}{
		{"ordinary", calls(call("1", "read_file", readTea)), []string{"green"}},
		{"no ids", calls(call("", "read_file", readTea), call("", "list_dir", "{}")), []string{"green", "tea.txt"}},
		{"one id twice", calls(call("1", "read_file", readTea), call("1", "list_dir", "{}")), []string{"green", "tea.txt"}},
		{"empty arguments", calls(call("1", "list_dir", ""), call("2", "list_dir", nil)), []string{"tea.txt", "tea.txt"}},
		{"empty arguments that are needed", calls(call("1", "read_file", "")), []string{"path"}},
		{"bare arguments", calls(call("1", "read_file", json.RawMessage(readTea))), []string{"green"}},
		{"cut short", cutShort(toBlack[:20]), []string{"cut short"}},
		{"cut short, though whole JSON", cutShort(toBlack), []string{"cut short"}},
		{"a made-up tool", calls(call("1", "brew", "{}")), []string{"not available"}},
		{"a turn with a refusal", calls(call("1", "edit_file", toBlack), call("2", "read_file", `{"path":"../x"}`)), []string{"did not run", "path"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			m := newMock(t, test.turn, done)
			out, err := m.run("y\n")
			require.NoError(t, err)
			require.Len(t, m.told("tool"), len(test.told))
			for i, want := range test.told {
				assert.Contains(t, m.told("tool")[i], want)
			}
			assert.NotContains(t, out, "Allow")
			assert.Equal(t, "green\n", m.tea())
		})
	}
}

func TestAChangeMayComeAgainUnderAReusedID(t *testing.T) {
	edit := func(arguments string) http.HandlerFunc { return calls(call("call_0", "edit_file", arguments)) }
	m := newMock(t, edit(toBlack), edit(toGreen), edit(toBlack), done)
	out, err := m.run("y\ny\ny\n")
	require.NoError(t, err)
	assert.Equal(t, 3, strings.Count(out, "Allow edit_file"))
	assert.Equal(t, "black\n", m.tea())
}

func TestTheRequest(t *testing.T) {
	signed := call("1", "read_file", readTea)
	signed["extra_content"] = object{"signature": "s"}
	m := newMock(t, calls(signed), done)
	m.write("tea.txt", "green "+testKey)
	_, err := m.run("")
	require.NoError(t, err)

	r := m.requests[1]
	assert.Equal(t, "small", r.Model)
	assert.Equal(t, "read_file", r.Tools[0].Function.Name)
	assert.Equal(t, "object", r.Tools[0].Function.Parameters["type"])
	assert.Equal(t, signed["extra_content"], r.Messages[2].ToolCalls[0].Extra)
	assert.Contains(t, m.told("tool")[0], "green [REDACTED:api_key]")
}

func TestHowATaskEnds(t *testing.T) {
	type handlers = []http.HandlerFunc
	for _, test := range []struct {
		name       string
		handlers   handlers
		shown, err string
		requests   int
	}{
		{name: "an answer", handlers: handlers{says("A\r\nB 👩‍🍳")}, shown: "│ A\n│ B 👩‍🍳\n", requests: 1},
		{name: "an answer in parts", handlers: handlers{says([]object{{"text": "A"}, {"text": "B"}})}, shown: "│ AB\n", requests: 1},
		{name: "a refusal", handlers: handlers{replies("stop", object{"refusal": "No."})}, shown: "│ No.\n", requests: 1},
		{name: "an answer cut short", handlers: handlers{replies("length", object{"content": "A"})}, shown: "│ A\n", err: "cut short", requests: 1},
		{name: "no answer", handlers: handlers{says(nil)}, err: "empty", requests: 1},
		{name: "calls without end", handlers: handlers{calls(call("1", "list_dir", "{}"))}, err: "after 5 turns", requests: 5},
		{name: "a wrong key", handlers: handlers{answers(401, `{"error":"bad key"}`)}, err: `401 Unauthorized: {"error":"bad key"}`, requests: 1},
		{name: "busy for a while", handlers: handlers{answers(429, ""), answers(503, ""), done}, shown: "Done.", requests: 3},
		{name: "busy for good", handlers: handlers{answers(500, "oops")}, err: "500 Internal Server Error: oops", requests: 3},
		{name: "an error under 200", handlers: handlers{answers(200, `{"error":"quota"}`)}, err: "quota", requests: 1},
		{name: "a web page", handlers: handlers{answers(200, "<html>")}, err: "no chat completion: <html>", requests: 1},
		{name: "a huge response", handlers: handlers{answers(200, strings.Repeat(" ", maxResponseBytes+1))}, err: "too large", requests: 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			m := newMock(t, test.handlers...)
			out, err := m.run("")
			assert.Contains(t, out, test.shown)
			assert.Len(t, m.requests, test.requests)
			if test.err == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, test.err)
			}
		})
	}
}

func TestAChatOutlastsAnError(t *testing.T) {
	m := newMock(t, answers(400, "oops"), calls(call("1", "edit_file", toBlack)), done)
	m.config.task = ""
	out, err := m.run("First.\n\nSecond.\ny\n")
	require.NoError(t, err)
	assert.Contains(t, out, "Stopped: the endpoint answered 400")
	assert.Equal(t, []string{"First.", "Second."}, m.told("user"))
	assert.Equal(t, "black\n", m.tea())
}

func TestNothingSendsControlCodesToTheTerminal(t *testing.T) {
	const codes = "a\x1b[2J\r\b\a\u009b\u202eb"
	write, err := json.Marshal(object{"path": "new.txt", "content": codes})
	require.NoError(t, err)
	m := newMock(t,
		calls(call("1", "read_file", readTea), call("2", "write_file", string(write))),
		calls(call(codes, codes, codes)),
		says(codes),
		answers(400, codes),
	)
	m.write("tea.txt", codes)
	m.config.task = ""

	out, err := m.run("First.\ny\nSecond.\n")
	require.NoError(t, err)
	assert.Len(t, m.requests, 4)
	assert.Contains(t, out, `│ a\u{1B}[2J`)
	assert.False(t, strings.ContainsAny(out, "\x1b\r\b\a\u009b\u202e"), "%q", out)
}

func TestBadSettings(t *testing.T) {
	for _, test := range []struct {
		name   string
		change func(*config)
		err    string
	}{
		{"a task with no endpoint", func(c *config) { c.url = "" }, "give -url"},
		{"no model", func(c *config) { c.model = "" }, "give -model"},
		{"no scheme", func(c *config) { c.url = strings.TrimPrefix(c.url, "http://") }, "must start with http"},
		{"no turns", func(c *config) { c.maxTurns = 0 }, "-turns"},
		{"a missing directory", func(c *config) { c.dir += "/absent" }, "absent"},
	} {
		t.Run(test.name, func(t *testing.T) {
			m := newMock(t, done)
			test.change(&m.config)
			_, err := m.run("")
			assert.ErrorContains(t, err, test.err)
			assert.Empty(t, m.requests)
		})
	}
}

func TestTheReplay(t *testing.T) {
	for _, test := range []struct {
		name, input, ending string
		errors              int
	}{
		{"approved", "y\n", "│ I fixed total", 2},
		{"declined", "", "│ The edit was not made", 3},
	} {
		t.Run(test.name, func(t *testing.T) {
			scratch := t.TempDir()
			t.Chdir(scratch)
			t.Setenv("TMPDIR", scratch)

			var out strings.Builder
			require.NoError(t, run(t.Context(), config{inPlace: true, maxTurns: 30}, newTerminal(strings.NewReader(test.input), &out)))
			for _, want := range []string{"[REDACTED:password]", "✗ path_denied", "✗ not_listed", "+    return cents - discount\n", test.ending} {
				assert.Contains(t, out.String(), want)
			}
			if !strings.Contains(out.String(), "gets no command line") {
				assert.Equal(t, test.errors, strings.Count(out.String(), "✗"), out.String())
			}

			left, err := os.ReadDir(scratch)
			require.NoError(t, err)
			assert.Empty(t, left)
		})
	}
}
