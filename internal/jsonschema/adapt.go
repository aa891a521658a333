package jsonschema

import (
	"slices"

	"github.com/sinksafe/sinksafe/internal/data"
)

// adapt removes each null that stands for a field left out, which models write when they must
// give every field, and by option unquotes numbers. It allows nothing: the result is judged afresh.
func adapt(root *node, call *data.Value, mode Mode) {
	a := adapter{Mode: mode}
	a.adapt(candidates{certain: []*node{root}}, call)
}

// An adapter works from the top down, and asks nothing about a value once it has changed it.
type adapter struct {
	evaluator
	Mode
}

// candidates are the schemas of a value that is yet to be adapted, when it is not always known
// which branch it will take.
type candidates struct{ certain, possible []*node }

func (c candidates) all() []*node { return slices.Concat(c.certain, c.possible) }

func (m Mode) mayAdapt(v *data.Value) bool {
	for i := range v.Items {
		if m.mayBeFiller(v, i) || m.mayAdapt(&v.Items[i]) {
			return true
		}
	}
	return m.QuotedNumbers && unquoted(v) != nil
}

func (m Mode) mayBeFiller(v *data.Value, i int) bool {
	return !m.OpenObjects && v.Kind == data.Object && v.Items[i].Kind == data.Null
}

// unquoted returns the number that a string is exactly, or nil.
func unquoted(v *data.Value) *data.Value {
	if v.Kind != data.String || !data.IsNumber(v.Text) {
		return nil
	}
	if _, err := v.Literal(); err != nil {
		return nil
	}
	return &data.Value{Kind: data.Number, Text: v.Text}
}

// rulesOut reports whether v cannot fit, whichever branches are taken.
func (a *adapter) rulesOut(c candidates, v *data.Value) bool {
	if !a.passesAll(c.certain, v) {
		return true
	}
	return len(c.certain) == 0 && len(c.possible) > 0 && a.countPassing(c.possible, v, 1) == 0
}

func (a *adapter) adapt(c candidates, v *data.Value) {
	if len(v.Items) == 0 {
		a.unquote(c, v)
		return
	}
	if hasTooManyItems(c.certain, v) {
		return
	}
	open := a.takingAsOpen(c, v)
	c = a.expand(c, v)
	all := c.all()
	certain, possible := a.innerSchemas(c.certain, v), a.innerSchemas(c.possible, v)
	kept := make([]data.Value, 0, len(v.Items))
	for i := range v.Items {
		item := &v.Items[i]
		inner := candidates{certain(i), possible(i)}
		switch {
		case open != nil && !a.describes(open, v, i): // anything may stand here
		case a.mayBeFiller(v, i) && isField(all, item.Key) && a.rulesOut(inner, item):
			continue
		default:
			a.adapt(inner, item)
		}
		kept = append(kept, *item)
	}
	v.Items = kept
}

// takingAsOpen returns the schemas that take v as it is, or nil if they do not or if they close it.
func (a *adapter) takingAsOpen(c candidates, v *data.Value) []*node {
	if a.rulesOut(c, v) {
		return nil
	}
	fitting := c.certain
	if len(fitting) == 0 {
		fitting = a.passing(c.possible, v)
	}
	schemas := a.applicable(fitting, v, withoutConditions)
	if !a.OpenObjects && isClosed(schemas) {
		return nil
	}
	return schemas
}

func isField(schemas []*node, key string) bool {
	return slices.ContainsFunc(schemas, func(n *node) bool { return n.properties[key] != nil })
}

func (a *adapter) unquote(c candidates, v *data.Value) {
	if !a.QuotedNumbers {
		return
	}
	number := unquoted(v)
	if number == nil || !a.rulesOut(c, v) {
		return
	}
	// A number that is merely out of bounds is unquoted too, so that the refusal names the bound.
	wantsNumber := func(n *node) bool { return n.types&(numberType|integerType) != 0 && n.types&stringType == 0 }
	if !a.rulesOut(c, number) || slices.ContainsFunc(a.expand(c, number).all(), wantsNumber) {
		v.Kind = data.Number
	}
}

// expand adds the schemas that apply in place. A branch is certain only if v can mean no other.
// A conditional one never is, since adapting v may change whether its condition holds.
func (a *adapter) expand(c candidates, v *data.Value) candidates {
	var certain, possible nodeSet
	certain.add(c.certain...)
	possible.add(c.possible...)
	follow := func(n *node, alike *nodeSet) {
		alike.add(n.allOf...)
		possible.add(n.conditionals()...)
		for _, union := range [][]*node{n.anyOf, n.oneOf} {
			branches := a.meant(union, v)
			if len(branches) == 1 {
				alike.add(branches...)
			} else {
				possible.add(branches...)
			}
			// A branch can fit by the standard and still not know v's keys, so its rivals stay in play.
			for _, rival := range union {
				if !alike.has(rival) && a.distance(rival, v) == wrongDetail {
					possible.add(rival)
				}
			}
		}
	}
	for i := 0; i < len(certain.list); i++ {
		follow(certain.list[i], &certain)
	}
	for i := 0; i < len(possible.list); i++ {
		follow(possible.list[i], &possible)
	}
	return candidates{certain.list, possible.list}
}
