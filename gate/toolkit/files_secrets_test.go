package toolkit_test

import (
	"encoding/pem"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/screen"
)

// madeUpKey returns a PEM block of seeded random bytes.
func madeUpKey() string {
	key := make([]byte, 960)
	_, _ = rand.NewChaCha8([32]byte{}).Read(key)
	return string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: key}))
}

// An ownRedactor is an application's, of which the toolkit knows only the interface.
type ownRedactor struct{ gate.Redactor }

func TestNoPartOfAFileShowsASecret(t *testing.T) {
	key := madeUpKey()
	keyLines := strings.Split(key, "\n")[1:21]
	text := "first\n" + key + "password: |\n  " + plainPassword + "\nnext: " + strings.Repeat("word ", 30) + "password=" + plainPassword + " end\nlast\n"
	secrets := append([]string{plainPassword}, keyLines...)

	for _, test := range []struct {
		name, file string
		redactor   gate.Redactor
	}{
		{"LF", text, screen.MustRedactor()},
		{"CRLF", strings.ReplaceAll(text, "\n", "\r\n"), screen.MustRedactor()},
		{"UTF-16", inUTF16(text, unicode.LittleEndian, unicode.UseBOM), screen.MustRedactor()},
		{"a screen", text, screen.New(screen.MustRules())},
		{"the application's own redactor", text, ownRedactor{screen.MustRedactor()}},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := newProject(t, map[string]string{"f": test.file}, gate.WithRedactor(test.redactor))
			shown := p.limitedTo(565, gate.WithRedactor(test.redactor)).pagesOf("f", 565)
			for line := 1; line <= 27; line++ {
				shown = append(shown, p.content("read_file", "path", "f", "start_line", line, "end_line", line, "line_numbers", line%2 == 0))
			}
			for column := 1; column < 180; column += 3 {
				shown = append(shown, p.content("read_file", "path", "f", "start_line", 26, "start_column", column))
			}
			shown = append(shown, p.content("grep", "pattern", "."), p.content("grep", "pattern", "^ "), p.content("grep", "pattern", "first|next", "context", 4))
			shown = append(shown, p.refusal("edit_file", "path", "f", "old", "password:|", "new", "x"))

			asking, preview := p.asking(gate.WithRedactor(test.redactor))
			asking.call("edit_file", "path", "f", "old", "first", "new", "x")
			assert.Contains(t, *preview, "-first\n+x\n")
			shown = append(shown, *preview)
			asking.call("write_file", "path", "f", "content", "x")
			shown = append(shown, *preview)

			for _, secret := range secrets {
				for _, part := range []string{secret[:6], secret[len(secret)-6:]} {
					require.NotContains(t, strings.Join(shown, "\n"), part)
				}
			}
			assert.Equal(t, "f:27:last\n", p.content("grep", "pattern", "last"))
			assert.True(t, strings.HasPrefix(strings.Split(p.content("read_file", "path", "f"), "\n")[26], "last"))
		})
	}
}

func TestASecretCannotBeGuessedByMatchingIt(t *testing.T) {
	p := newProject(t, map[string]string{"f": "password=" + plainPassword + "\n"}, redacting)
	right, wrong := "password="+plainPassword[:2], "password=zz"
	assert.Equal(t, p.content("grep", "pattern", wrong), p.content("grep", "pattern", right))
	assert.Equal(t, p.content("grep", "pattern", wrong+"|REDACTED"), p.content("grep", "pattern", right+"|REDACTED"))
	assert.Equal(t, p.refusal("edit_file", "path", "f", "old", wrong, "new", "x"), p.refusal("edit_file", "path", "f", "old", right, "new", "x"))
}

func TestAnEditNearASecret(t *testing.T) {
	const marked = "[REDACTED:password]"
	const other = "Zr7mQx2Lp9Kd4Tw8"
	const file = "port=1\nDB_PASSWORD=" + plainPassword + "\nMQ_PASSWORD=" + other + "\nhost=a\n"
	for _, test := range []struct {
		name, old, new string
		want           string // or empty, if it is refused
	}{
		{"the line before", "port=1", "port=2", strings.Replace(file, "=1", "=2", 1)},
		{
			"around two markers",
			"port=1\nDB_PASSWORD=" + marked + "\nMQ_PASSWORD=" + marked + "\nhost=a", "port=2\nDB_PASSWORD=" + marked + "\nuser=b\nMQ_PASSWORD=" + marked + "\nhost=c",
			"port=2\nDB_PASSWORD=" + plainPassword + "\nuser=b\nMQ_PASSWORD=" + other + "\nhost=c\n",
		},
		{"its label", "DB_PASSWORD=" + marked, "PG_PASSWORD=" + marked, strings.Replace(file, "DB_", "PG_", 1)},
		{"a variable in its place", "DB_PASSWORD=" + marked, "DB_PASSWORD=${PASS}", strings.Replace(file, plainPassword, "${PASS}", 1)},
		{"a copy of a marker", "host=a", "host=a\nX_PASSWORD=" + marked, ""},
		{"a change to a marker", "DB_PASSWORD=" + marked, "DB_PASSWORD=[REDACTED:secret]", ""},
		{"one of two, under a new label", "DB_PASSWORD=" + marked + "\nMQ_PASSWORD=" + marked + "\n", "PG_PASSWORD=" + marked + "\n", ""},
		{"the loss of its label", "DB_PASSWORD=", "DB_NAME=", ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			p := newProject(t, map[string]string{"f": file}, redacting)
			require.Contains(t, p.content("read_file", "path", "f"), test.old)
			result := p.call("edit_file", "path", "f", "old", test.old, "new", test.new)
			if test.want == "" {
				assert.Equal(t, sinksafe.CodeSensitive, result.Code)
				assert.Equal(t, file, p.onDisk("f"))
				return
			}
			assert.Equal(t, test.want, p.onDisk("f"), result.Content)
		})
	}
}

func TestWhatWasReadCannotBeWrittenOverASecret(t *testing.T) {
	const file = "password=" + plainPassword + "\n"
	p := newProject(t, map[string]string{"f": file}, redacting)
	assert.Equal(t, sinksafe.CodeSensitive, p.call("write_file", "path", "f", "content", p.content("read_file", "path", "f")).Code)
	assert.Equal(t, file, p.onDisk("f"))
}

func TestThePreviewShowsThatASecretIsReplaced(t *testing.T) {
	p, preview := newProject(t, map[string]string{"f": "password=" + plainPassword + "\n"}).asking(redacting)
	p.call("write_file", "path", "f", "content", "password=Zr7mQx2Lp9Kd4Tw8\n")
	assert.Contains(t, *preview, "-password=[REDACTED:password]\n+password=[REDACTED:password]\n")
}

func TestAFileThatTheRedactorRejectsIsWithheld(t *testing.T) {
	rejecting := gate.WithRedactor(screen.MustRedactor(screen.WithValue("canary", "purple walrus", screen.Reject)))
	p := newProject(t, map[string]string{"f": "a purple walrus\n", "g": "a\n"}, rejecting)
	assert.Contains(t, p.refusal("read_file", "path", "f", "start_column", 5), "withheld")
	assert.Equal(t, "g:1:a\n[files that could not be searched: 1]", p.content("grep", "pattern", "a"))
}
