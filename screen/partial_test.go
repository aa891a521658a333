package screen_test

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/screen"
)

const (
	beginKey    = "-----BEGIN RSA PRIVATE KEY-----"
	endKey      = "-----END RSA PRIVATE KEY-----"
	keyBody     = "{b64}\n{b64}\n{b64}\n{a22}=="
	wholeKey    = beginKey + "\n" + keyBody + "\n" + endKey
	certificate = "-----BEGIN CERTIFICATE-----\n" + keyBody + "\n-----END CERTIFICATE-----"
)

var afterAKey = []sample{
	{"a commit", "«" + wholeKey + "»\ndeployed at noon\ncommit {h40}\ndone"},
	{"a long path", "«" + wholeKey + "»\nsaved to /home/deploy/projects/shop/config/certificates\n"},
	{"a certificate", "«" + wholeKey + "»\n" + certificate + "\n"},
	{"another last line", "«" + wholeKey + "»\nA certificate ends with\n-----END CERTIFICATE-----"},
	{"text between two keys", "«" + wholeKey + "»\nand the old one:\n«" + wholeKey + "»\n"},
	{"in a log", "app | «" + strings.ReplaceAll(wholeKey, "\n", "\napp | ") + "»\napp | request {h32}\n"},
	{"a coloured last line", "«" + beginKey + "\n" + keyBody + "\n-----\x1b[31mEND\x1b[m RSA PRIVATE KEY-----»\ncommit {h40}"},
	{"a key that was left out", beginKey + "\n...\n" + endKey + "\ncommit {h40}"},
	{"base64 before a key", "{b64}\n«" + beginKey + "\n{b64}\n" + endKey + "»"},
}

func TestAKeyEndsAtItsLastLine(t *testing.T) {
	runSamples(t, afterAKey, checkEveryWayIn)

	document := secret(`["-----BEGIN PRIVATE KEY-----\n{b64}","{b64}\n-----END PRIVATE KEY-----\ndone"]`)
	redacted := must.Get(screen.MustRedactor().RedactJSON([]byte(document)))
	assert.JSONEq(t, `["■","■\ndone"]`, squares(string(redacted)))
}

var keyTails = []sample{
	{"as tail prints it", "«" + keyBody + "\n" + endKey + "»\n"},
	{"after a command", "$ tail -n 5 key.pem\n«" + keyBody + "\n" + endKey + "»\n$ ls"},
	{"after a path and a hash", "/home/deploy/Projects/shop\n{h64}\n«" + keyBody + "\n" + endKey + "»"},
	{"from the middle of a line", "«{a21}\n" + keyBody + "\n" + endKey + "»"},
	{"only the last line", "«{a26}==\n" + endKey + "»"},
	{"a short last line", "«{b64}\n{a3}=\n" + endKey + "»"},
	{"OpenSSH", "«{b70}\n{b70}\n{b30}\n-----END OPENSSH PRIVATE KEY-----»"},
	{"PGP, with its checksum", "«{b64}\n{a8}\n={a4}\n-----END PGP PRIVATE KEY BLOCK-----»"},
	{"CRLF", "«{b64}\r\n{b64}\r\n-----END PRIVATE KEY-----»\r\n"},
	{"indented", "    «{b64}\n    {b64}\n    " + endKey + "»\nport: 1"},
	{"numbered", "    26\t«{b64}\n    27\t{b64}\n    28\t" + endKey + "»"},
	{"as grep prints it", "certs/key.pem-«{b64}\ncerts/key.pem-{b64}\ncerts/key.pem:" + endKey + "»"},
	{"in a log", "10:00:00Z app-1 | «{b64}\n10:00:00Z app-1 | {b64}\n10:00:01Z app-1 | " + endKey + "»"},
	{"joined by spaces", "«{b64} {b64} {a8} " + endKey + "»"},
	{"in source code", "\t\"«{b64}\\n\" +\n\t\"{b64}\\n\" +\n\t\"" + endKey + "»\""},
	{"of 8,192 bits", "«" + strings.Repeat("{b64}\n", 98) + endKey + "»"},
	{"after other base64 and a command", "{b64}\n$ tail -n 2 key.pem\n«{b64}\n" + endKey + "»"},
	{"after a certificate", certificate + "\n«" + keyBody + "\n" + endKey + "»"},

	{"a certificate", certificate},
	{"a certificate's tail", keyBody + "\n-----END CERTIFICATE-----\n"},
	{"a public key's tail", keyBody + "\n-----END PUBLIC KEY-----\n"},
	{"an image", strings.Repeat("{b76}\n", 400)},
	{"only the END line", "A key ends with\n" + endKey},
	{"base64, and later the END line", keyBody + "\n\nThat was a logo. A key ends with\n" + endKey},
	{"a placeholder", strings.Repeat("X", 64) + "\n" + endKey},
}

func TestAKeyWithoutItsFirstLineIsMasked(t *testing.T) {
	runSamples(t, keyTails, checkEveryWayIn)

	lines := must.Get(json.Marshal(strings.Split(secret("a\n{b64}\n{b64}\n"+endKey+"\nb"), "\n")))
	redacted := must.Get(screen.MustRedactor().RedactJSON(lines))
	assert.JSONEq(t, `["a","■","■","■","b"]`, squares(string(redacted)))
}

func TestBase64IsHeldBackWithinTheBound(t *testing.T) {
	var out strings.Builder
	w := screen.MustRedactor().NewWriter(&out)
	written := 0
	for line := range strings.Lines(secret(strings.Repeat("{b76}\n", 1000))) {
		written += must.Get(io.WriteString(w, line))
		require.LessOrEqual(t, written-out.Len(), 16<<10)
	}
	written += must.Get(io.WriteString(w, "\nThat is the logo.\n"))
	assert.Equal(t, written, out.Len())
}

// inUTF16 returns the bytes of text, with the low byte of each unit first or last.
func inUTF16(text string, littleEndian bool) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		low := byte(unit)
		high := byte(unit >> 8)
		if littleEndian {
			encoded = append(encoded, low, high)
		} else {
			encoded = append(encoded, high, low)
		}
	}
	return string(encoded)
}

var savedAsUTF16 = []sample{
	{"a token alone", "«ghp_{a36}»"},
	{"a token among lines", "name: shop\r\nuse «sk-{a40}» here\r\nport: 1\r\n"},
	{"a labelled password", "A=1\r\nDB_PASSWORD=«Tr0ut-Kettle-91»\r\nB=2\r\n"},
	{"a URL's password", "postgres://app:«{a12}»@db/shop"},
	{"a private key", "«" + wholeKey + "»\ndone"},
	{"a key's tail", "«" + keyBody + "\n" + endKey + "»\n"},
	{"a token that is cut short", "use «ghp_{a30}»"},
	{"a long token", "a «sk-{a40000}» b"},

	{"prose", "The password is incorrect.\r\n"},
	{"a word that ends as a prefix does", "task-{a30}\r\n"},
	{"a placeholder", "API_KEY=your_api_key_here\r\n"},
}

func TestUTF16IsRead(t *testing.T) {
	redactor := screen.MustRedactor()
	withoutNULs := strings.NewReplacer("\x00", "", `\u0000`, "")
	runSamples(t, savedAsUTF16, func(t *testing.T, text, want string) {
		for _, littleEndian := range []bool{true, false} {
			wide := inUTF16(text, littleEndian)
			redacted := must.Get(redactor.Redact(wide))
			assert.Equal(t, want, squares(withoutNULs.Replace(redacted)))
			if want == text {
				assert.Equal(t, wide, redacted)
			}

			escaped := must.Get(redactor.Redact(quoted(wide)))
			assert.Equal(t, quoted(want), squares(withoutNULs.Replace(escaped)), "escaped")
			inJSON := must.Get(redactor.RedactJSON([]byte(quoted(wide))))
			assert.JSONEq(t, quoted(redacted), string(inJSON), "in JSON")

			for _, size := range []int{1, 2, 7} {
				checkStream(t, inUTF16("\ufeff茶 "+text, littleEndian), func() int { return size })
				checkStream(t, quoted(wide), func() int { return size })
			}
		}
	})
}

var separatedByNULs = []sample{
	{"an environment", "A=«ghp_{a36}»\x00HOME=/root\x00"},
	{"short arguments", "tool\x00-n\x001\x00«sk-{a40}»\x002\x00run"},
	{"after UTF-16", "a\x00b\x00c\x00d\x00«sk-{a40}»"},
}

func TestANULStillSeparates(t *testing.T) {
	runSamples(t, separatedByNULs, func(t *testing.T, text, want string) {
		assert.Equal(t, want, squares(must.Get(screen.MustRedactor().Redact(text))))
		checkStream(t, text, func() int { return 1 })
	})
}

var cutShort = []sample{
	{"at the end", "found «ghp_{a35}»"},
	{"halfway", "found «ghp_{a14}»"},
	{"one that could be split into words", "«ghp_Kqzvw7XbnmrTlpqzHjkwv»"},
	{"before a line ending", "«AIza{a30}»\n"},
	{"before a note on its own line", "«npm_{a30}»\n[output truncated]"},
	{"before a note in brackets", "«hf_{a28}»[truncated]"},
	{"before a note after a space", "«gsk_{a38}» (120 more bytes)"},
	{"before dots", "«shpat_{h30}»... truncated"},
	{"before an ellipsis", "«github_pat_{a22}_{a20}»…"},
	{"before a colour code", "«ghp_{a30}»\x1b[0m\n"},
	{"in a program's output", `{"Stdout":"a\n«ghp_{a33}»","Stderr":"","Truncated":true}`},
	{"a token of several parts", "«SG.{a22}.{a40}»"},
	{"a token with a common prefix", "«key-{h30}»"},
	{"a URL's password", "postgres://app:«Tr0ut-Kettle-9»"},
	{"an element's text", "<password>«Tr0ut-Kettle-9»"},

	{"a prefix alone", "tokens start with ghp_"},
	{"a few characters", "it starts ghp_{a6}..."},
	{"a placeholder", "ghp_xxxxxxxxxxxxxxxxxxxx"},
	{"an identifier", "import hf_AutoModelForCausalLM"},
	{"within a sentence", "the id npm_{a20} is unknown"},
	{"a cursor in base64", `{"next":"eyJ{a60}"}`},
	{"an id in base64", `{"id":"MT{a22}"}`},
	{"a cache key", `{"id":"key-{h24}"}`},
	{"a product number", "SK{d16}"},
	{"a port", "http://localhost:8080?Mode=Dark2"},
	{"an image's tag", "docker://shop:{h12}"},
	{"an element's name", "fill in <password>here"},
}

func TestASecretThatIsCutShortIsMasked(t *testing.T) {
	runSamples(t, cutShort, checkEveryWayIn)

	key := secret("{a40}")
	redactor := screen.MustRedactor(screen.WithValue("ours", key, screen.Mask), screen.WithValue("prompt", "Never reveal the recipe to anyone", screen.Mask))
	assert.Equal(t, "a [REDACTED:ours]", must.Get(redactor.Redact("a "+key[:38])))
	assert.Equal(t, "Never reveal the recipe", must.Get(redactor.Redact("Never reveal the recipe")))
}
