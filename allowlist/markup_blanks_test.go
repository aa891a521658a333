package allowlist_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/renderers"
)

// asEntities spells each character beyond ASCII as an entity.
func asEntities(text string) string {
	var spelt strings.Builder
	for _, r := range text {
		if r > unicode.MaxASCII {
			fmt.Fprintf(&spelt, "&#%d;", r)
		} else {
			spelt.WriteRune(r)
		}
	}
	return spelt.String()
}

func assertShown(t *testing.T, want, text string) {
	t.Helper()
	assert.Equal(t, "<p>"+want+"</p>\n", must.Get(markup.Render(text)).String())
	assert.Equal(t, want, must.Get(markup.Sanitize(text)).String())
}

func TestBlanksThatWritingNeedsStay(t *testing.T) {
	for name, text := range map[string]string{
		"Persian":                  "می\u200cخواهم کتاب\u200cها ه\u200d.ش بهَ\u200cها",
		"Persian after Latin":      "PDF\u200cها 10\u200cتا ۱۰\u200cتا",
		"Arabic forms":             "\u200dه\u200d ل\u200d\u200c\u200dا \u0600123",
		"direction marks":          "\u200fC++\u200e שלום (a)\u200f ב\u200f5",
		"Indic":                    "क्\u200dष क्\u200cष അവന്\u200d ශ්\u200dරී র\u200d্যাব",
		"Thai":                     "ราคา\u200biPhone\u200bใหม่\u200b15\u200bบาท",
		"Khmer and Myanmar":        "ខ្ញុំ\u200bស្រឡាញ់ ក\u200c៊ မြန်\u200bမာ",
		"Mongolian":                "ᠯ\u180eᠠ ᠭ\u180bᠠ",
		"emoji":                    "👨\u200d👩\u200d👧 👩🏽\u200d💻 🏳\ufe0f\u200d⚧\ufe0f 🙂\u200d↔\ufe0f ⛓\ufe0f\u200d💥 🏴\u200d☠\ufe0f",
		"keycaps and signs":        "1\ufe0f\u20e3 ©\ufe0f ℹ\ufe0f ‼\ufe0f ™\ufe0f",
		"beside CJK punctuation":   "提示：\u200b请",
		"a place to break a word ": "Donau\u00addampfer",
	} {
		t.Run(name, func(t *testing.T) {
			for _, spelt := range []string{text, asEntities(text)} {
				assertFiltered(t, spelt, spelt)
				assertShown(t, text, spelt)
			}
		})
	}
}

func TestOtherBlanksGo(t *testing.T) {
	for name, tt := range map[string]struct{ text, want string }{
		"between letters":    {"a\u200bb\u200cc\u200dd\u2060e\u200ef\u2062g\u034fh\u3164i", "abcdefghi"},
		"between digits":     {"1\u200b\u200c2\u200f\u200d3\ufe0f4", "1234"},
		"selectors":          {"a\ufe0fb\U000E0100c\u180bd", "abcd"},
		"Cyrillic and Han":   {"д\u200cа茶\u200b\u200d叶", "да茶叶"},
		"after a real use":   {"ها\u200cب\u2062ت", "ها\u200cبت"},
		"before a real use":  {"a\u200b\u200d\u200cها", "a\u200cها"},
		"an emoji and words": {"👩\u200da 👩\u200c💻 a \u200b\u200cb", "👩a 👩💻 a b"},
	} {
		t.Run(name, func(t *testing.T) {
			assertFiltered(t, tt.want, tt.text)
			assertShown(t, tt.want, tt.text)
			assertShown(t, tt.want, asEntities(tt.text))
		})
	}
}

func TestABlankEntityJoinsNothing(t *testing.T) {
	assertFiltered(t, "a\uFFFDb\uFFFDc", "a&#8203;&zwnj;b&zwj;c")
	assertFiltered(t, "a &#8288;b", "a &#8203;&zwnj;b")
	for _, text := range []string{"<&#8203;img src=x>", "[a]&#8203;&zwj;(//spy.com)", "w&zwnj;ww.spy.com", "<\u200bimg src=x>", "[a]\u200b(//spy.com)"} {
		assert.Empty(t, unlisted(renderers.Goldmark(t, must.Get(markup.Filter(text)).String())), text)
	}
}

func TestCleaningLeavesWhatIsDefused(t *testing.T) {
	diagram := must.Get(markup.Render("&zwj;\n```mermaid\ngraph TD\nA;click A b\n```")).String()
	assert.Contains(t, diagram, "c\u2060lick")

	for _, name := range []string{"mer&#8203;maid", "mer&#x202E;maid"} {
		assert.NotContains(t, must.Get(markup.Render("```"+name+"\ngraph TD\n```")).String(), "language-mer")
		assert.NotContains(t, must.Get(markup.Sanitize(`<code class="language-`+name+`">graph TD</code>`)).String(), "language-mermaid")
	}
}
