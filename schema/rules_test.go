package schema_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/schema/testdata/badtag"
)

func forErr[T any]() error {
	_, err := schema.For[T]()
	return err
}

type selfDecoding struct {
	Qty int `validate:"min=1"`
}

func (*selfDecoding) UnmarshalJSON([]byte) error { return nil }

type endless []endless

func TestForRefusesBareStrings(t *testing.T) {
	type name string
	for _, c := range []struct {
		name string
		err  error
	}{
		{"the arguments themselves", forErr[string]()},
		{"a field", forErr[struct{ A string }]()},
		{"a pointer to a named string", forErr[struct{ A *name }]()},
		{"a list of lists", forErr[struct{ A [][]string }]()},
		{"a map's key", forErr[struct{ A map[string]int }]()},
		{"a field of an element", forErr[struct{ A []*struct{ B string } }]()},
		{"rules that are no format", forErr[struct {
			A string `validate:"required,max=10,printascii,excludes=;"`
		}]()},
		{"a format or a length", forErr[struct {
			A string `validate:"email|max=100"`
		}]()},
		{"a dash", forErr[struct {
			A string `validate:"-"`
		}]()},
		{"a format without dive", forErr[struct {
			A []string `validate:"email"`
		}]()},
		{"a pattern, which leaves the keys", forErr[struct {
			A map[string]string `pattern:"a"`
		}]()},
		{"freetext on the struct around it", forErr[struct {
			A struct{ B string } `validate:"freetext"`
		}]()},
		{"any", forErr[struct{ A any }]()},
		{"bytes", forErr[struct{ A []byte }]()},
		{"raw JSON", forErr[struct{ A json.RawMessage }]()},
	} {
		t.Run(c.name, func(t *testing.T) {
			assert.ErrorContains(t, c.err, "freetext")
		})
	}
}

func TestForRefusesRulesThatCannotWork(t *testing.T) {
	for _, c := range []struct {
		name, says string
		err        error
	}{
		{"an unknown rule", "Undefined validation", forErr[struct {
			A int `validate:"minimum=1"`
		}]()},
		{"a bound that is no number", `rule "max=x"`, forErr[struct {
			A int `validate:"min=1,max=x"`
		}]()},
		{"oneof on a list", "Bad field type", forErr[struct {
			A []int `validate:"oneof=1 2"`
		}]()},
		{"a rule that does I/O", "disk or the network", forErr[struct {
			A string `validate:"freetext,file"`
		}]()},
		{"an unknown field", "no field Typo", forErr[struct {
			A int `validate:"nefield=Typo"`
		}]()},
		{"dive on a scalar", "dive needs", forErr[struct {
			A int `validate:"dive,min=1"`
		}]()},
		{"keys without endkeys", "no endkeys", forErr[struct {
			A map[string]int `validate:"dive,keys,alpha"`
		}]()},
		{"a rule of the validator's walk", "cannot be used here", forErr[struct {
			A item `validate:"structonly"`
		}]()},
		{"a bound on a struct", "cannot apply to the struct", forErr[struct {
			A item `validate:"min=1"`
		}]()},
		{"a bound on a json.Number", "count the digits", forErr[struct {
			A json.Number `validate:"max=100"`
		}]()},
		{"a pattern on a number", "pattern needs a string", forErr[struct {
			A int `pattern:"1"`
		}]()},
		{"a malformed pattern", "missing closing )", forErr[struct {
			A string `pattern:"("`
		}]()},
		{"two fields of one name", "also named", forErr[struct {
			A int `json:"B"`
			B int
		}]()},
		{"a malformed pattern tag", "backslash twice", forErr[badtag.Pattern]()},
		{"a malformed validate tag", "validate tag is malformed", forErr[badtag.Validate]()},
		{"rules in a type that decodes itself", "would not run", forErr[struct{ A selfDecoding }]()},
		{"a channel", "chan int cannot hold", forErr[struct{ A chan int }]()},
		{"a list of itself", "endless cannot hold", forErr[endless]()},
		{"an embedded pointer", "only a struct value can", forErr[struct{ *item }]()},
	} {
		t.Run(c.name, func(t *testing.T) {
			assert.ErrorContains(t, c.err, c.says)
		})
	}
	assert.Panics(t, func() { schema.MustFor[string]() })
}

func TestRulesApplyAtEveryDepth(t *testing.T) {
	type node struct {
		Size     int                `json:"size,omitempty" validate:"min=1"`
		Children []*node            `json:"children,omitempty" validate:"dive,required"`
		Shelves  map[string][]item  `json:"shelves,omitempty" validate:"dive,keys,alpha,endkeys,max=1"`
		Tags     [][]string         `json:"tags,omitempty" pattern:"[a-z]+"`
		To       []string           `json:"to,omitempty" validate:"unique,dive,email"`
		Labels   map[string]*string `json:"labels,omitempty" validate:"freetext"`
	}
	got := parse[node](t, `{"children":[{"children":[{"size":2}]}],"shelves":{"a":[]},"tags":[["x"]],"to":["a@x.example"],"labels":{"a b":null}}`)
	assert.Equal(t, 2, got.Children[0].Children[0].Size)

	assert.Equal(t, map[string]string{
		"children[0].children[0].size": "must be at least 1",
		"children[1]":                  "must not be null",
		`shelves["a.b"]`:               "must be in the format alpha",
		"shelves.b[0].qty":             "must be at least 1",
		"tags[0][1]":                   "must match [a-z]+",
		"to":                           "must not repeat an item",
		"to[0]":                        "must be in the format email",
		"to[1]":                        "must be in the format email",
	}, faults[node](t, `{"children":[{"children":[{"size":0}]},null],"shelves":{"a.b":[],"b":[{"sku":"AB-1","qty":0}]},"tags":[["x","X"]],"to":["a","a"]}`))
}

func TestOptionalFields(t *testing.T) {
	type args struct {
		A *int   `json:"a" validate:"omitempty,min=1"`
		B item   `json:"b,omitzero"`
		C string `json:"c" validate:"omitempty,oneof=x 'y z'"`
		D *int   `json:"d" validate:"required"`
	}
	assert.Equal(t, args{D: new(0)}, parse[args](t, `{"d":0}`))
	assert.Equal(t, args{D: new(0)}, parse[args](t, `{"a":null,"b":null,"c":"","d":0}`))
	assert.Equal(t, map[string]string{
		"a": "must be at least 1", "b.sku": "is required", "b.qty": "is required", "c": "must be one of x, 'y z'", "d": "is required",
	}, faults[args](t, `{"a":0,"b":{},"c":"w"}`))
	assert.Contains(t, faults[args](t, `{"d":null}`), "d")
}

func TestRulesAcrossFields(t *testing.T) {
	type args struct {
		To    time.Time `json:"to" validate:"gtfield=From"`
		From  time.Time `json:"from"`
		Kind  string    `json:"kind" validate:"oneof=full part"`
		Cents int       `json:"cents" validate:"required_if=Kind part,excluded_if=Kind full"`
	}
	const early, late = `"2026-01-01T00:00:00Z"`, `"2026-02-01T00:00:00Z"`
	assert.Equal(t, "full", parse[args](t, `{"to":`+late+`,"from":`+early+`,"kind":"full"}`).Kind)
	assert.Equal(t, "part", parse[args](t, `{"to":`+late+`,"from":`+early+`,"kind":"part","cents":0}`).Kind)
	assert.Equal(t, map[string]string{"to": "must be more than from", "cents": "is required (if kind part)"},
		faults[args](t, `{"to":`+early+`,"from":`+late+`,"kind":"part"}`))
	assert.Equal(t, map[string]string{"cents": "must be left out (if kind full)"},
		faults[args](t, `{"to":`+late+`,"from":`+early+`,"kind":"full","cents":0}`))
}

func TestValidatorPanicIsARefusal(t *testing.T) {
	type args struct {
		A []any `json:"a" validate:"freetext,unique"`
	}
	assert.Len(t, parse[args](t, `{"a":[1,2]}`).A, 2)
	assert.Contains(t, faults[args](t, `{"a":[{},{}]}`), "a")
}

func TestPatternMatchesWholeValues(t *testing.T) {
	for re, values := range map[string][]string{ // the first matches, and the rest do not
		"a|ab":         {"ab", "abc", "xab", "a\n", ""},
		"(?m)^[a-z]+$": {"abc", "abc\nrm", "\nabc"},
	} {
		p := schema.MustPattern(re)
		got, err := p.Accept(values[0])
		require.NoError(t, err)
		assert.Equal(t, values[0], got)
		for _, v := range values[1:] {
			_, err := p.Accept(v)
			testenv.Refused(t, err, sinksafe.CodeInvalidValue, v)
		}
	}
	_, err := schema.NewPattern("a)|(b")
	require.Error(t, err)
	_, err = schema.Pattern{}.Accept("")
	testenv.Refused(t, err, sinksafe.CodeNoProof)
}
