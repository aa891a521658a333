package jsonschema

import (
	"fmt"
	"slices"
)

// maxChain is how many subschemas may apply to one value, each within the last. With the
// limit on a call's depth, it bounds the evaluator's stack.
const maxChain = 256

// visiting stands for the length of a chain that is still being measured.
const visiting = -1

// link works out what each node takes from those that apply in place of it. It fails if they
// form a cycle, whose evaluation would never end.
func link(nodes []*node) error {
	chains := map[*node]int{}
	for _, n := range nodes {
		if err := linkNode(n, chains); err != nil {
			return err
		}
	}
	return nil
}

// linkNode links n after all that applies in place of it. chains has the length of the longest chain from each node.
func linkNode(n *node, chains map[*node]int) error {
	if chains[n] == visiting {
		return fmt.Errorf("%s refers to itself without going into a field or an item", n.location)
	}
	if chains[n] > 0 {
		return nil
	}
	chains[n] = visiting
	parts := slices.Concat(n.allOf, n.anyOf, n.oneOf, n.conditionals())
	longest := 0
	for _, inner := range slices.Concat(parts, nonNil(n.not, n.condition)) {
		if err := linkNode(inner, chains); err != nil {
			return err
		}
		longest = max(longest, chains[inner])
	}
	if longest >= maxChain {
		return fmt.Errorf("%s leads through more than %d subschemas for one value", n.location, maxChain)
	}
	chains[n] = longest + 1

	n.listsFields = n.properties != nil || slices.ContainsFunc(parts, listsFields)
	n.isTag = n.isTag || slices.ContainsFunc(n.allOf, func(part *node) bool { return part.isTag })
	return nil
}
