package codec_test

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/codec"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

func decodeInto(doc codec.Doc, into any) error {
	deser := sink.NewDeser()
	return deser.Decode(context.Background(), capability.New(deser.AllowDecode(doc.Policy())), doc, into)
}

func decode[T any](f codec.Format, input string) (value T, err error) {
	doc, err := f.Check([]byte(input))
	if err == nil {
		err = decodeInto(doc, &value)
	}
	return value, err
}

func asJSON(t *testing.T, f codec.Format, input string) string {
	t.Helper()
	value, err := decode[any](f, input)
	require.NoError(t, err, input)
	out, err := json.Marshal(value)
	require.NoError(t, err)
	return string(out)
}

func TestJSON(t *testing.T) {
	for _, input := range []string{`{"order":9100000000000001}`, `[1.50,"",true,null,{},[]]`, `null`, `"a"`} {
		assert.Equal(t, input, asJSON(t, codec.JSON(), input))
	}
	for _, c := range []struct{ name, input, code string }{
		{"nothing", ``, sinksafe.CodeSyntax},
		{"a duplicate key", `{"a":{"b":1,"b":1}}`, sinksafe.CodeSyntax},
		{"two values", `{} {}`, sinksafe.CodeSyntax},
		{"UTF-16", "\xff\xfe{\x00}\x00", sinksafe.CodeSyntax},
		{"cut short", `{"a":[1,`, sinksafe.CodeTruncated},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := codec.JSON().Check([]byte(c.input))
			testenv.Refused(t, err, c.code, c.input)
		})
	}
}

func TestYAMLValues(t *testing.T) {
	for _, c := range []struct{ name, input, want string }{
		{"nothing", "", `null`},
		{"only a comment", "# nothing\n", `null`},
		{"markers, a byte order mark and CRLF", "\uFEFF---\r\na: |\r\n  x\r\n\r\n...\r\n", `{"a":"x\n"}`},
		{"UTF-16", "\xff\xfea\x00:\x00 \x001\x00", `{"a":1}`},
		{"what YAML 1.1 would convert", "[no, 7_20, 2026-01-02, 1:30, '1', ~]", `["no","7_20","2026-01-02","1:30","1",null]`},
		{"numbers", "[2.50, +1, .5, 5., 0x1F, 0o17, 08]", `[2.50,1,0.5,5,31,15,8]`},
		{"core tags", "[True, !!str 1, !!int '2', ! 3]", `[true,"1",2,"3"]`},
		{"an integer past float64", "order: 9100000000000001", `{"order":9100000000000001}`},
		{"keys that look like other types", "200: ok\ntrue: t\n'<<': x", `{"200":"ok","\u003c\u003c":"x","true":"t"}`},
		{"an own key wins over a merged one", "a: &x {p: 1, q: 1}\nb: {q: 2, <<: *x}", `{"a":{"p":1,"q":1},"b":{"p":1,"q":2}}`},
		{"an earlier merge wins", "<<: [{p: 1}, {p: 2, q: 2}]", `{"p":1,"q":2}`},
		{"a version directive", "%YAML 1.2\n---\na: 1", `{"a":1}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			assert.Equal(t, c.want, asJSON(t, codec.YAML(), c.input))
		})
	}
}

func TestYAMLRefusals(t *testing.T) {
	nested := "a0: &a0 [x, x, x, x]\n"
	deep := "a0: &a0 []\n"
	for i := 1; i < 80; i++ {
		nested += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d, *a%[2]d]\n", i, i-1)
		deep += fmt.Sprintf("a%d: &a%[1]d [*a%d]\n", i, i-1)
	}
	for _, c := range []struct{ name, input, code, says string }{
		{"a Python object", "a: !!python/object/apply:os.getcwd []", sinksafe.CodeUnsupported, "python/object"},
		{"a Ruby object", "a: !ruby/object:Set {}", sinksafe.CodeUnsupported, "ruby/object"},
		{"a tag on a key", "!Ref a: 1", sinksafe.CodeUnsupported, "!Ref"},
		{"a binary tag", "a: !!binary aGk=", sinksafe.CodeUnsupported, "!!binary"},
		{"a tag that does not fit", "a: !!int x", sinksafe.CodeSyntax, "does not fit its tag"},
		{"a duplicate key in other quotes", "a:\n  b: 1\n  'b': 2", sinksafe.CodeSyntax, `line 3: duplicate key "b"`},
		{"many duplicate keys", strings.Repeat("a: 1\n", 13_000), sinksafe.CodeSyntax, "duplicate key"},
		{"a second document", "a: 1\n---\nb: 2", sinksafe.CodeSyntax, "second document"},
		{"a second document after block text", "--- |\ntext\n---\nb: 2", sinksafe.CodeUnsupported, "one block of text"},
		{"a list as a key", "? [a]\n: 1", sinksafe.CodeUnsupported, "key must be text"},
		{"an alias within its anchor", "a: &a [*a]", sinksafe.CodeUnsupported, "alias refers to"},
		{"an unknown anchor", "a: *b", sinksafe.CodeSyntax, "unknown anchor"},
		{"a merge of a scalar", "<<: 1", sinksafe.CodeSyntax, "merge key"},
		{"a tab as indentation", "a:\n\tb: 1", sinksafe.CodeSyntax, "line 2"},
		{"Latin-1", "a: caf\xe9\n", sinksafe.CodeSyntax, "UTF-8"},
		{"an open list", "a: [1, 2", sinksafe.CodeTruncated, "cut short"},
		{"an open mapping", "a: {é: 1,\r\n", sinksafe.CodeTruncated, "cut short"},
		{"an open quote", `a: "hé`, sinksafe.CodeTruncated, "cut short"},
		{"infinity", "a: .inf", sinksafe.CodeInvalidFields, "a: must be a finite number"},
		{"an ambiguous leading zero", "mode: 0644", sinksafe.CodeInvalidFields, "octal or decimal"},
		{"billion laughs", nested, sinksafe.CodeTooLarge, "aliases"},
		{"many aliases of a long text", "a: &a " + strings.Repeat("x", 16<<10) + "\nb: [" + strings.Repeat("*a,", 5000) + "]", sinksafe.CodeTooLarge, "aliases"},
		{"depth through aliases", deep, sinksafe.CodeTooDeep, "64 levels"},
		{"deep brackets", strings.Repeat("[", 500_000), sinksafe.CodeTooDeep, "64 levels"},
		{"deep dashes", strings.Repeat("- ", 500_000), sinksafe.CodeTooDeep, "64 levels"},
		{"too many commas", "[" + strings.Repeat(":,", 500_000) + "]", sinksafe.CodeTooLarge, "commas"},
		{"over the size limit", strings.Repeat("x", 1<<20+1), sinksafe.CodeTooLarge, "1048576 bytes"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, err := decode[any](codec.YAML(), c.input)
			assert.Contains(t, testenv.Refused(t, err, c.code, "%.60s", c.input).Error(), c.says)
		})
	}
}

func TestBothFormatsShareTheLimits(t *testing.T) {
	for _, format := range []func(...codec.Option) codec.Format{codec.JSON, codec.YAML} {
		assert.Equal(t, "[[1]]", asJSON(t, format(codec.WithMaxBytes(5), codec.WithMaxDepth(2)), "[[1]]"))
		assert.Equal(t, "[1]", asJSON(t, format(codec.WithCodeFence()), "```json\n[1]\n```"))
		_, err := format(codec.WithMaxBytes(4)).Check([]byte("[[1]]"))
		testenv.Refused(t, err, sinksafe.CodeTooLarge)
		_, err = format(codec.WithMaxDepth(1)).Check([]byte("[[1]]"))
		testenv.Refused(t, err, sinksafe.CodeTooDeep)

		n, err := decode[int](format(codec.WithQuotedNumbers()), `"5"`)
		require.NoError(t, err)
		assert.Equal(t, 5, n)
		_, err = decode[int](format(), `"5"`)
		testenv.Refused(t, err, sinksafe.CodeInvalidFields)
	}
}

func TestTheDepthLimitCanBeRaised(t *testing.T) {
	deep := []byte(strings.Repeat("[", 1000) + strings.Repeat("]", 1000))
	for _, format := range []func(...codec.Option) codec.Format{codec.JSON, codec.YAML} {
		_, err := format(codec.WithMaxDepth(1000)).Check(deep)
		assert.NoError(t, err)
	}
}

func TestYAMLScalarsKeepTheirTextInAString(t *testing.T) {
	for _, text := range []string{"no", "7_20", "2.50", "0644", "1e5678", "true", "0x1F", ".nan", "2026-01-02", ""} {
		got, err := decode[struct{ Code string }](codec.YAML(), "code: "+text)
		require.NoError(t, err)
		assert.Equal(t, text, got.Code)
	}
}

type listing struct {
	Title string        `json:"title"`
	Stock int           `json:"stock" yaml:"in_stock"`
	Live  bool          `json:"live"`
	Tags  []string      `json:"tags"`
	Since time.Time     `json:"since"`
	Wait  time.Duration `json:"wait"`
	Box   *struct{ W, H int }
}

func TestYAMLIntoAStruct(t *testing.T) {
	got, err := decode[listing](codec.YAML(), "title: Mug\nin_stock: 3.0\nlive: Yes\ntags:\nsince: 2026-01-02\nwait: 5s\nbox: {w: 1, H: 2}")
	require.NoError(t, err)
	assert.Equal(t, listing{"Mug", 3, true, []string{}, time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC), 5 * time.Second, &struct{ W, H int }{1, 2}}, got)

	for _, input := range []string{"Title: Mug", "title: ~", "title: [a]", "in_stock:", "in_stock: 1_000", "live: 'yes'", "live: 1", "wait: 5", "box: {w: 1, W: 2}"} {
		_, err := decode[listing](codec.YAML(), input)
		testenv.Refused(t, err, sinksafe.CodeInvalidFields, input)
	}
}

func TestWhatGoEncodesDecodes(t *testing.T) {
	got, err := decode[listing](codec.JSON(), `{"title":"Mug","tags":null,"Box":null}`)
	require.NoError(t, err)
	assert.Equal(t, listing{Title: "Mug"}, got)
}

func TestARefusalLeavesTheTargetAlone(t *testing.T) {
	defaults := func() listing { return listing{Title: "Mug", Tags: []string{"a"}, Box: &struct{ W, H int }{1, 2}} }
	target := defaults()

	doc, err := codec.JSON().Check([]byte(`{"title":"Cup","tags":["b"],"Box":{"W":9},"stock":null}`))
	require.NoError(t, err)
	testenv.Refused(t, decodeInto(doc, &target), sinksafe.CodeInvalidFields)
	assert.Equal(t, defaults(), target)

	doc, err = codec.JSON().Check([]byte(`{"Box":{"W":9}}`))
	require.NoError(t, err)
	require.NoError(t, decodeInto(doc, &target))
	assert.Equal(t, listing{Title: "Mug", Tags: []string{"a"}, Box: &struct{ W, H int }{9, 2}}, target)

	for _, into := range []any{nil, target, (*listing)(nil), new(chan int)} {
		err := decodeInto(doc, into)
		require.ErrorContains(t, err, "cannot decode into")
		assert.Empty(t, sinksafe.Code(err), "the fault is the program's, not the model's")
	}
}

func TestYAMLSuiteCorpus(t *testing.T) {
	type suiteCase struct {
		ID, YAML, Events string
		Error            bool
		JSON             []json.RawMessage
	}
	causes := regexp.MustCompile(`the tag|key must be text|key is missing|directive|name anchors`)
	tally := map[string]int{}
	for _, c := range testenv.Corpus[suiteCase](t, "yaml/yaml_test_suite.jsonl") {
		value, err := decode[any](codec.YAML(), c.YAML)
		switch documents := strings.Count(c.Events, "+DOC"); {
		case c.Error && err == nil:
			tally["invalid, read leniently"]++
		case c.Error:
			tally["invalid, refused"]++
		case documents > 1:
			assert.Error(t, err, c.ID)
		case documents == 0:
			assert.Nil(t, value, c.ID)
		case err != nil:
			assert.Regexp(t, causes, err.Error(), c.ID)
			tally["valid, refused"]++
		case c.JSON == nil:
			// The suite gives only events for these. Each of their scalars is a
			// key, a string, or empty.
			got, err := json.Marshal(value)
			require.NoError(t, err)
			for _, scalar := range regexp.MustCompile(`=VAL [:"](.+)`).FindAllStringSubmatch(c.Events, -1) {
				assert.Contains(t, string(got), `"`+scalar[1]+`"`, c.ID)
			}
			tally["valid, right value"]++
		default:
			got, err := json.Marshal(value)
			require.NoError(t, err)
			assert.JSONEq(t, string(c.JSON[0]), string(got), c.ID)
			tally["valid, right value"]++
		}
	}
	testenv.Figure(t, "codec.YAML", "yaml-test-suite", "Of the valid documents, %d give the right value and none a wrong one; %d are refused for a key that is missing or not text, "+
		"a tag, a directive or an unusual anchor name. Of the invalid, %d are refused and %d are read as plain data.",
		tally["valid, right value"], tally["valid, refused"], tally["invalid, refused"], tally["invalid, read leniently"])
	assert.GreaterOrEqual(t, tally["valid, right value"], 237)
}

func FuzzYAML(f *testing.F) {
	f.Add("a: &x [1, 0x2, .5, 'c']\nb: {<<: {k: *x}, d: !!str 1}\nc: |\n  text\n")
	for _, broken := range []string{`{[{"a":false,"a":f`, "a: [1, {b: 2]}", "a:\n  - b: [\n c: }", "? [{a: &x [*x\n", "- - {a: 1\n  ]: 2", "<<: [{<<: ["} {
		f.Add(broken)
	}
	f.Fuzz(func(t *testing.T, input string) {
		value, err := decode[any](codec.YAML(), input)
		if err != nil {
			require.NotEmpty(t, sinksafe.Code(err))
			return
		}
		encoded, err := json.Marshal(value)
		require.NoError(t, err)
		again, err := decode[any](codec.JSON(codec.WithMaxBytes(16<<20)), string(encoded))
		require.NoError(t, err)
		require.Equal(t, value, again)
	})
}
