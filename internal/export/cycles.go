package export

import (
	"slices"

	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/jsonschema"
)

// cycles gives two definitions the same number if each leads to the other. They are the strongly
// connected components, by Kosaraju's two walks.
func cycles(root *definition) map[*definition]int {
	var finished []*definition
	referrers := map[*definition][]*definition{}
	isVisited := map[*definition]bool{}
	var visit func(d *definition)
	visit = func(d *definition) {
		if isVisited[d] {
			return
		}
		isVisited[d] = true
		for _, target := range d.refersTo {
			referrers[target] = append(referrers[target], d)
			visit(target)
		}
		finished = append(finished, d)
	}
	visit(root)

	numbers := map[*definition]int{}
	var assign func(d *definition, number int)
	assign = func(d *definition, number int) {
		if _, isAssigned := numbers[d]; isAssigned {
			return
		}
		numbers[d] = number
		for _, referrer := range referrers[d] {
			assign(referrer, number)
		}
	}
	for number, d := range slices.Backward(finished) {
		assign(d, number)
	}
	return numbers
}

// loopsOutsideFields reports whether a definition enters a cycle other than by one of its fields, as
// a map of itself does. The cycle may then have no field that could be made optional.
func (x *exporter) loopsOutsideFields(d *definition) bool {
	if loops, isKnown := x.looseLoops[d]; isKnown {
		return loops
	}
	var loopsFrom func(schema *data.Value) bool
	loopsFrom = func(schema *data.Value) bool {
		if target := x.targetOf(schema); target != nil {
			return x.cycles[target] == x.cycles[d] || x.loopsOutsideFields(target)
		}
		rest := node{Kind: data.Object, Items: slices.Clone(schema.Items)}
		rest.remove("properties")
		return slices.ContainsFunc(jsonschema.Subschemas((*data.Value)(&rest)), loopsFrom)
	}
	x.looseLoops[d] = loopsFrom(d.schema)
	return x.looseLoops[d]
}
