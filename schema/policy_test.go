package schema_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/codec"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/schema"
)

type attachment struct {
	At allowlist.Path `json:"at"`
}

type report struct {
	Main    allowlist.Path            `json:"main"`
	Source  *allowlist.URL            `json:"source" description:"Where it came from."`
	Files   []attachment              `json:"files,omitempty" validate:"max=3"`
	ByName  map[string]allowlist.Path `json:"by_name,omitempty" validate:"dive,keys,alpha,endkeys"`
	Extra   []*allowlist.Path         `json:"extra,omitempty"`
	Backup  allowlist.Path            `json:"backup" validate:"omitempty"`
	Formula *codec.Expr               `json:"formula"`
	Count   int                       `json:"count,omitempty"`
}

func reportSchema(t *testing.T) (schema.Schema[report], allowlist.Dir) {
	dir := allowlist.MustDir(testenv.Tree(t, map[string]string{"a.txt": "a", "b.txt": "b", "alias": "-> a.txt"}))
	hosts := allowlist.MustHosts("https://docs.example.com")
	return schema.MustFor[report](schema.WithPolicy(dir), schema.WithPolicy(hosts), schema.WithPolicy(codec.MustArith("x"))), dir
}

func TestPoliciesFillProofsAtAnyDepth(t *testing.T) {
	s, dir := reportSchema(t)
	valid, err := s.Parse([]byte(`{"files": [{"at": "b.txt"}, {"at": "new/c.txt"}], "main": "alias", "source": "https://docs.example.com/x",
		"by_name": {"k": "./b.txt"}, "extra": [null, "a.txt"], "backup": "", "formula": null}`))
	require.NoError(t, err)

	first := valid.Value()
	assert.Equal(t, "a.txt", first.Main.Target())
	assert.Equal(t, dir, first.Main.Policy())
	assert.Equal(t, "https://docs.example.com/x", first.Source.String())
	assert.Equal(t, "new/c.txt", first.Files[1].At.String())
	assert.Equal(t, "b.txt", first.ByName["k"].String())
	assert.Nil(t, first.Extra[0])
	assert.Equal(t, "a.txt", first.Extra[1].String())
	assert.Zero(t, first.Backup)
	assert.Nil(t, first.Formula)

	require.NoError(t, os.Remove(filepath.Join(dir.Root(), "alias")))
	assert.Equal(t, first, valid.Value(), "every reader gets the proofs of the one check")
}

func TestARefusalNamesEachBadProof(t *testing.T) {
	s, dir := reportSchema(t)
	for _, test := range []struct {
		name, arguments, code string
		places                []string
	}{
		{"one path", `{"main": "../x"}`, sinksafe.CodeOutsideRoot, []string{"main"}},
		{"paths at depth", `{"main": "a.txt", "files": [{"at": "a.txt"}, {"at": "/etc/passwd"}], "by_name": {"k": ".."}}`, sinksafe.CodeOutsideRoot, []string{"files[1].at", "by_name.k"}},
		{"two policies", `{"main": ".env", "source": "https://spy.example"}`, sinksafe.CodeInvalidFields, []string{"main", "source"}},
		{"a proof and a number", `{"main": ".env", "count": "x"}`, sinksafe.CodeInvalidFields, []string{"main", "count"}},
		{"an object in place of the string", `{"main": {}}`, sinksafe.CodeInvalidFields, []string{"main"}},
		{"a missing proof", `{}`, sinksafe.CodeInvalidFields, []string{"main"}},
		{"null for a required proof", `{"main": null}`, sinksafe.CodeInvalidFields, []string{"main"}},
		{"an empty path", `{"main": ""}`, sinksafe.CodeInvalidPath, []string{"main"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := s.Parse([]byte(test.arguments))
			refusal := testenv.Refused(t, err, test.code)
			var places []string
			for _, field := range refusal.Fields {
				places = append(places, field.Path)
			}
			assert.Equal(t, test.places, places)
			assert.NotContains(t, refusal.Error(), dir.Root())
		})
	}
}

func TestAProofIsExportedAsADescribedString(t *testing.T) {
	type fetch struct {
		URL allowlist.URL    `json:"url" description:"What to fetch."`
		To  []allowlist.Path `json:"to"`
	}
	dir := allowlist.MustDir(t.TempDir(), allowlist.WithAllow("*.md"))
	s := schema.MustFor[fetch](schema.WithPolicy(dir), schema.WithPolicy(allowlist.MustHosts("https://docs.example.com")))
	assert.JSONEq(t, `{"type": "object", "required": ["url", "to"], "additionalProperties": false, "properties": {
		"url": {"type": "string", "description": "What to fetch. A full URL, within: https://docs.example.com."},
		"to": {"type": "array", "items": {"type": "string",
			"description": "A path relative to the top folder, which it must stay inside. A file must match *.md."}}}}`,
		string(must.Get(s.Export(schema.OpenAI))))
}

// A ticket is a proof of an application's own.
type ticket struct{ id string }

type tickets struct{ err error }

func (p tickets) Check(id string) (ticket, error) { return ticket{id}, p.err }

func errorOf[T any](opts ...schema.Option) error {
	_, err := schema.For[T](opts...)
	return err
}

func TestAProofThatNothingWouldFillIsAnErrorAtStartUp(t *testing.T) {
	withDir := schema.WithPolicy(allowlist.MustDir(t.TempDir()))
	_, compileErr := schema.Compile([]byte(`{"type":"object"}`), withDir)
	type renamed allowlist.Path
	for _, test := range []struct {
		name string
		err  error
		says string
	}{
		{"no policy", errorOf[attachment](), "field At: allowlist.Path has no field"},
		{"another type's policy", errorOf[struct{ U []*allowlist.URL }](withDir), "WithPolicy"},
		{"the application's own proof", errorOf[struct{ T ticket }](), "WithPolicy"},
		{"a type made from a proof", errorOf[struct{ P renamed }](withDir), "WithPolicy"},
		{"an embedded proof", errorOf[struct{ allowlist.Path }](withDir), "cannot be embedded"},
		{"an embedded proof without a policy", errorOf[struct{ allowlist.URL }](), "cannot be embedded"},
		{"a proof as a key", errorOf[struct{ M map[ticket]int }](schema.WithPolicy(tickets{})), "keys"},
		{"a rule that would not run", errorOf[struct {
			P allowlist.Path `validate:"max=9"`
		}](withDir), "only its policy"},
		{"two policies", errorOf[attachment](withDir, withDir), "two policies"},
		{"a nil policy", errorOf[attachment](schema.WithPolicy[allowlist.Path](nil)), "is nil"},
		{"a JSON Schema", compileErr, "WithPolicy is for For"},
	} {
		t.Run(test.name, func(t *testing.T) { assert.ErrorContains(t, test.err, test.says) })
	}

	assert.NoError(t, errorOf[struct{ N int }](withDir), "tools can share their options")
	assert.NoError(t, errorOf[struct {
		sync.Mutex
		Empty struct{}
	}]())
}

func TestOnlyARefusalOfAPolicyReachesTheModel(t *testing.T) {
	for _, test := range []struct {
		name string
		err  error
		says string
	}{
		{"a refusal", &sinksafe.Rejection{Code: sinksafe.CodeInvalidValue, Reason: "is closed", Detail: "/srv/db"}, "T: is closed"},
		{"a missing file", &fs.PathError{Op: "open", Path: "/srv/db", Err: fs.ErrNotExist}, "T: file does not exist"},
		{"any other error", errors.New("/srv/db is locked"), "T: is not accepted"},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := schema.MustFor[struct{ T ticket }](schema.WithPolicy(tickets{test.err})).Parse([]byte(`{"T": "7"}`))
			refusal := testenv.Refused(t, err, sinksafe.CodeInvalidValue)
			assert.Equal(t, "correct this field: "+test.says, refusal.Error())
			assert.Contains(t, refusal.Detail, "/srv/db")
		})
	}
}
