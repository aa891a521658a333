package export

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe/internal/data"
)

// A Provider is the part of JSON Schema that a model's API takes.
type Provider struct {
	keywords []string
	formats  []string

	// strict means that every object must be closed, with neither conditions nor allOf.
	strict bool
	// requiresEveryField means that a model leaves a field out by writing null.
	requiresEveryField bool
	// refusesRecursion means that no definition may lead back to itself.
	refusesRecursion bool
	// takesMinItemsUpToOne means that minItems, though not among the keywords, may be 0 or 1.
	takesMinItemsUpToOne bool
}

const (
	commonKeywords = "type description enum items properties required additionalProperties anyOf $ref $defs "
	commonFormats  = "date-time time date duration email hostname ipv4 ipv6 uuid "
)

// The providers.
var (
	OpenAI = &Provider{
		keywords:           strings.Fields(commonKeywords + "pattern format minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems"),
		formats:            strings.Fields(commonFormats),
		strict:             true,
		requiresEveryField: true,
	}
	Anthropic = &Provider{
		keywords:             strings.Fields(commonKeywords + "pattern format const default"),
		formats:              strings.Fields(commonFormats + "uri"),
		strict:               true,
		refusesRecursion:     true,
		takesMinItemsUpToOne: true,
	}
	Gemini = &Provider{
		keywords: strings.Fields(commonKeywords + "title format prefixItems minimum maximum minItems maxItems"),
		formats:  strings.Fields("date-time date time"),
	}
)

// takes reports whether the provider accepts a keyword with the value that it has.
func (p *Provider) takes(keyword data.Value) bool {
	switch {
	case keyword.Key == "format":
		return slices.Contains(p.formats, keyword.Text)
	case keyword.Key == "minItems" && p.takesMinItemsUpToOne:
		return keyword.Text == "0" || keyword.Text == "1"
	}
	return slices.Contains(p.keywords, keyword.Key)
}
