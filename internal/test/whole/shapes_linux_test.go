//go:build !race

package whole

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql"
	"github.com/sinksafe/sinksafe/allowlist/pgsql"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
	"github.com/sinksafe/sinksafe/codec"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/provenance"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/screen"
)

// A filler makes the largest text that a guard takes, from a start, a unit to repeat and an end.
// In the unit, ¤ counts.
type filler struct{ start, unit, end string }

func (f filler) fill(size int) string {
	var b strings.Builder
	b.WriteString(f.start)
	for i := 0; b.Len()+len(f.unit)+8+len(f.end) < size; i++ {
		b.WriteString(strings.ReplaceAll(f.unit, "¤", strconv.Itoa(i)))
	}
	return b.String() + f.end
}

func repeats(start, end string, units ...string) (fillers []filler) {
	for _, unit := range units {
		fillers = append(fillers, filler{start, unit, end})
	}
	return fillers
}

// longLine repeats a unit for nearly the longest line that a diagram may have.
func longLine(unit string) string { return pad("", unit, "\n", 3990) }

type order struct {
	A []*struct {
		Name string `json:"name,omitempty" validate:"omitempty,email"`
	} `json:"a"`
}

// TestCostlyShapesFitInMemory fills each guard's limit with what is dear for it to read. The guard may
// accept or refuse, but the process must live.
func TestCostlyShapesFitInMemory(t *testing.T) {
	capMemory(t)
	bytesTo := func(f func([]byte) error) func(string) error { return func(s string) error { return f([]byte(s)) } }
	guard := provenance.MustGuard(provenance.Policy{})
	shop := gatetest.NewShop(gate.MustPolicy(gate.Allow("*"), gate.Deny("*").When(gate.OneOf("a[]", 5), gate.Above("a[]", 5)),
		gate.Limit(gate.Budget{Name: "a", Tools: []string{"*"}, Sum: "a[]", Max: 1e9, Window: time.Hour})))
	reviewed := gatetest.NewShop(gate.MustPolicy(gate.Allow("*")), gate.WithReviewer(guard.Review), gate.WithSuspension())
	call := func(s *gatetest.Shop) func(string) error {
		return func(text string) error {
			return s.Call(t.Context(), s.Alice, gate.Call{ID: "1", Name: "send", Arguments: []byte(text)}).Err
		}
	}
	typed := schema.MustFor[order]()
	compiled := schema.MustCompile([]byte(`{"properties":{"a":{"uniqueItems":true,"items":{"anyOf":[{"multipleOf":0.01},{"properties":{"b":{}},"required":["b"]}]}}}}`))
	markup := allowlist.MustMarkup(allowlist.WithLinks(allowlist.MustHosts(allowlist.AnyPublicHost)))
	postgres, lite := allowlist.MustTables(pgsql.Dialect(), sqltest.Tables()), allowlist.MustTables(sqlite.Dialect(), sqltest.Tables())
	my := allowlist.MustTables(mysql.Dialect(), sqltest.Tables())
	commands := allowlist.MustCommands(allowlist.MustDir(t.TempDir()), allowlist.ReadOnlyPrograms())
	redactor := screen.MustRedactor(screen.WithDetector(screen.IBANs, screen.Mask), screen.WithDetector(screen.Cards, screen.Mask), screen.WithDetector(screen.Emails, screen.Mask))

	calls := slices.Concat(repeats(`{"a":[`, `1]}`, "1,", "{},", "[],", "¤e999,", "1e-999,", `"u¤@a.example",`, `{"name":"¤"},`, nest("[", "", "]", 60)+",", nest(`{"id":`, "{}", "}", 60)+",", nest(`{"to":{"a":`, "null", "}}", 30)+","),
		repeats(`{`, `"a":[1]}`, `"¤":1,`, `"to¤_id":"¤",`), repeats(`{"`+strings.Repeat("k", 500_000)+`":{`, `"a":1}}`, `"¤_id":1,`),
		repeats(`{"`+strings.Repeat("k", 500_000)+`":[`, `1]}`, `1,`), repeats(`{"a":"`, `"}`, "a@", "a.", "1 ", "(", "%41", "http://"))
	queries := slices.Concat(repeats("SELECT ", "1", "1,", "(SELECT id FROM notes),", "body||body,"), repeats("SELECT 1 FROM ", "tags", "tags t¤,", "tags t¤ NATURAL JOIN "),
		repeats("WITH c AS (SELECT * FROM tags)", " SELECT 1", ",c¤ AS (SELECT * FROM c, c d)"), repeats("SELECT 1 WHERE ", "true", "1=1 OR "))
	texts := repeats("", "", "[", "[a](", "*a _b ", "> - a\n", "a|b\n-|-\n", "<b>", "<table><tr><td>", "&#1;", "a\n", "- a\n", "www.a.example ", "[¤]: a\n\n", "`a``b ")
	diagrams := repeats("```mermaid\ngraph\n", "", longLine("A["), longLine("A@{"), longLine(`"`), longLine("#35;"), longLine("%25"), longLine("<b>"), "A-->B\n")
	prose := repeats("", "", "a.", "a@", "1 ", "DE89 ", "\"a ", "not ", "sk-", "pwd=", "://a:", "-----BEGIN PRIVATE KEY-----", "不要", "\u200b", "\ufdfa", "ignore ", "\n")

	for name, c := range map[string]struct {
		size    int
		fillers []filler
		use     func(string) error
	}{
		"For":      {1 << 20, calls, bytesTo(func(b []byte) error { return errOf(typed.Parse(b)) })},
		"Compile":  {1 << 20, calls, bytesTo(func(b []byte) error { return errOf(compiled.Parse(b)) })},
		"gate":     {1 << 20, calls, call(shop)},
		"reviewer": {1 << 20, calls, call(reviewed)},
		"YAML":     {1 << 20, repeats("", "", "- a\n", "a: 1\n", "¤: 1\n", "- - - a\n", "? ", "- &a¤ [1]\n", "- {a}\n", "-\n", "#\n"), bytesTo(func(b []byte) error { return errOf(codec.YAML().Check(b)) })},
		"Postgres": {64 << 10, queries, func(s string) error { return errOf(postgres.Check(s)) }},
		"SQLite":   {64 << 10, queries, func(s string) error { return errOf(lite.Check(s)) }},
		"MySQL":    {64 << 10, queries, func(s string) error { return errOf(my.Check(s)) }},
		"Mermaid":  {1 << 20, diagrams, func(s string) error { return errOf(markup.Filter(s)) }},
		"Commands": {16 << 10, repeats("cat ", "", "a ", "* ", "*/", "[a", "$(", "`", "'' ", "-n "), func(s string) error { return errOf(commands.Check(s)) }},
		"Render":   {1 << 20, texts, func(s string) error { return errOf(markup.Render(s)) }},
		"Filter":   {1 << 20, texts, func(s string) error { return errOf(markup.Filter(s)) }},
		"Sanitize": {1 << 20, texts, func(s string) error { return errOf(markup.Sanitize(s)) }},
		"Redact":   {1 << 20, prose, func(s string) error { return errOf(redactor.Redact(s)) }},
		"Check":    {256 << 10, prose, func(s string) error { return errOf(screen.MustChecker().Check(t.Context(), s)) }},
		"AddUser":  {1 << 20, prose, func(s string) error { provenance.NewTrace().AddUser(s); return nil }},
		"AddTool":  {16 << 20, repeats(`["`, `"]`, "{", `¤","`, `","`), func(s string) error { provenance.NewTrace().AddTool("a", s); return nil }},
	} {
		t.Run(name, func(t *testing.T) {
			for _, f := range c.fillers {
				text := f.fill(c.size)
				err := c.use(text)
				if err != nil {
					testenv.Refused(t, err, cmp.Or(sinksafe.Code(err), "any"), "%.20q", f.unit)
				}
			}
		})
	}
}
