package export

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/ecma"
	"github.com/sinksafe/sinksafe/internal/jsonschema"
)

// A Provider is the part of JSON Schema that a model's API takes.
type Provider struct {
	keywords []string
	formats  []string
	// takesOtherRules means that any keyword is taken that holds no subschema, and any format.
	takesOtherRules bool
	// enumKinds are the kinds of value that an enum may list.
	enumKinds []data.Kind

	// Strict means that every object must be closed, and every value have a type.
	Strict bool
	// needsObject means that the schema as a whole must be an object's.
	needsObject bool
	// requiresEveryField means that a model leaves a field out by writing null.
	requiresEveryField bool
	// refusesRecursion means that no definition may lead back to itself.
	refusesRecursion bool
	// recursionIsOptional means that a field which leads back to its definition cannot be required.
	recursionIsOptional bool
	// takesMinItemsUpToOne means that minItems, though not among the keywords, may be 0 or 1.
	takesMinItemsUpToOne bool

	limits limits
}

const (
	commonKeywords = "type description enum items properties required additionalProperties anyOf $ref "
	commonFormats  = "date-time time date duration email hostname ipv4 ipv6 uuid "
)

var scalars = []data.Kind{data.String, data.Number, data.Bool, data.Null}

// The providers. NonStrict is what OpenAI and Anthropic both take outside their strict modes.
var (
	OpenAI = &Provider{
		keywords:           strings.Fields(commonKeywords + "pattern format minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems"),
		formats:            strings.Fields(commonFormats),
		enumKinds:          scalars,
		Strict:             true,
		needsObject:        true,
		requiresEveryField: true,
		limits:             limits{depth: 10, fields: 5000, nameLength: 120_000, enumValues: 1000, longEnum: 250, longEnumLength: 15_000},
	}
	Anthropic = &Provider{
		keywords:             strings.Fields(commonKeywords + "pattern format default"),
		formats:              strings.Fields(commonFormats + "uri"),
		enumKinds:            scalars,
		Strict:               true,
		refusesRecursion:     true,
		takesMinItemsUpToOne: true,
		limits:               limits{perRequest: Cost{Tools: 20, Optional: 24, Unions: 16}},
	}
	Gemini = &Provider{
		keywords:            strings.Fields(commonKeywords + "title format prefixItems minimum maximum minItems maxItems"),
		formats:             strings.Fields("date-time date time"),
		enumKinds:           []data.Kind{data.String, data.Number},
		recursionIsOptional: true,
	}
	NonStrict = &Provider{
		keywords:        strings.Fields(commonKeywords),
		takesOtherRules: true,
		enumKinds:       scalars,
	}
)

// takes reports whether the provider accepts a keyword with the value that it has.
func (p *Provider) takes(keyword *data.Value) bool {
	switch {
	case keyword.Key == "format" && !p.takesOtherRules:
		return slices.Contains(p.formats, keyword.Text)
	case keyword.Key == "minItems" && p.takesMinItemsUpToOne:
		return keyword.Text == "0" || keyword.Text == "1"
	case keyword.Key == "pattern" && !ecma.IsPlain(keyword.Text):
		return false
	case keyword.Key == "enum":
		isRefused := func(choice data.Value) bool { return !slices.Contains(p.enumKinds, choice.Kind) }
		return len(keyword.Items) > 0 && !slices.ContainsFunc(keyword.Items, isRefused)
	}
	return slices.Contains(p.keywords, keyword.Key) || p.takesOtherRules && !jsonschema.HoldsSchemas(keyword.Key)
}
