package jsonschema

import (
	"slices"

	library "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/sinksafe/sinksafe/internal/data"
)

// A node is one subschema, in the same form whatever its draft, with its references resolved.
type node struct {
	location string
	source   *data.Value // nil for a part of a draft's own schema

	// What it asks of the value itself.
	never      bool // the schema false
	nullable   bool // null fits, whatever else it says
	types      types
	isTag      bool // it allows just one value, as the field that tells a union's branches apart does
	assertions []assertion
	required   []requirement

	// The subschemas for what the value holds.
	properties            map[string]*node // nil without the keyword
	patterns              []patternProperty
	additionalProperties  *node
	unevaluatedProperties *node
	propertyNames         *node
	prefixItems           []*node
	items                 *node // for those after the prefix
	unevaluatedItems      *node
	contains              *node // only where its matches count as evaluated
	maxItems              *int

	// The subschemas that apply in place, to the value itself.
	allOf        []*node // with the targets of references
	anyOf, oneOf []*node
	not          *node
	condition    *node
	then         *node
	otherwise    *node
	dependents   []dependent

	// references are the first of allOf. In the older drafts, a schema that has one has nothing else.
	references      []*node
	isOnlyReference bool

	// listsFields says that it has properties, or that a schema which applies in place has.
	listsFields bool
}

// A requirement is a key that an object must have: always, or if it has another.
type requirement struct {
	key  string
	with *string
}

type patternProperty struct {
	pattern library.Regexp
	schema  *node
}

// A dependent applies to an object that has the key.
type dependent struct {
	key    string
	schema *node
}

func (r requirement) isMissingFrom(v *data.Value) bool {
	applies := v.Kind == data.Object && (r.with == nil || v.Get(*r.with) != nil)
	return applies && v.Get(r.key) == nil
}

// missesKey reports whether v is an object that lacks a key which n requires.
func (n *node) missesKey(v *data.Value) bool {
	for _, r := range n.required {
		if r.isMissingFrom(v) {
			return true
		}
	}
	return false
}

func (n *node) takesNull() bool { return new(evaluator).passes(n, &data.Value{Kind: data.Null}) }

// appendListed appends the subschemas that n has for a key by its name or by a pattern.
func (e *evaluator) appendListed(n *node, schemas []*node, key string) []*node {
	if own := n.properties[key]; own != nil {
		schemas = append(schemas, own)
	}
	for _, p := range n.patterns {
		if e.matches(p.pattern, key) {
			schemas = append(schemas, p.schema)
		}
	}
	return schemas
}

// appendInner appends the subschemas that n has for item i of v, other than unevaluated ones.
func (e *evaluator) appendInner(n *node, schemas []*node, v *data.Value, i int) []*node {
	before := len(schemas)
	rest := n.items // for an item that has no subschema of its own
	if v.Kind == data.Object {
		schemas = e.appendListed(n, schemas, v.Items[i].Key)
		rest = n.additionalProperties
	} else if i < len(n.prefixItems) {
		schemas = append(schemas, n.prefixItems[i])
	}
	if len(schemas) == before && rest != nil {
		schemas = append(schemas, rest)
	}
	return schemas
}

// unevaluated returns n's subschema for the items of v that nothing else describes, or nil.
func (n *node) unevaluated(v *data.Value) *node {
	if v.Kind == data.Object {
		return n.unevaluatedProperties
	}
	return n.unevaluatedItems
}

// conditionals returns the subschemas that apply only under a condition.
func (n *node) conditionals() []*node {
	schemas := nonNil(n.then, n.otherwise)
	for _, d := range n.dependents {
		schemas = append(schemas, d.schema)
	}
	return schemas
}

// nonNil returns the nodes that are not nil.
func nonNil(nodes ...*node) []*node {
	var found []*node
	for _, n := range nodes {
		if n != nil {
			found = append(found, n)
		}
	}
	return found
}

// A nodeSet keeps nodes in the order in which they were first added.
type nodeSet struct {
	list  []*node
	index map[*node]bool // once the list is too long to search
}

// maxSearched is the length up to which a nodeSet searches its list.
const maxSearched = 32

func (s *nodeSet) has(n *node) bool {
	if s.index != nil {
		return s.index[n]
	}
	return slices.Contains(s.list, n)
}

func (s *nodeSet) add(nodes ...*node) {
	for _, n := range nodes {
		if n == nil || s.has(n) {
			continue
		}
		s.list = append(s.list, n)
		if len(s.list) <= maxSearched {
			continue
		}
		if s.index == nil {
			s.index = map[*node]bool{}
		}
		for _, unindexed := range s.list[len(s.index):] {
			s.index[unindexed] = true
		}
	}
}
