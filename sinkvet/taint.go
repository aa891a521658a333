package sinkvet

import (
	"fmt"
	"go/token"
	"slices"
	"strings"
)

// An origin says that part of a value comes from a source, or from part of a parameter.
type origin struct {
	Source string // empty for a parameter
	Param  int    // captured variables follow the parameters
	From   fields // within the parameter
	At     fields // within the value
	// Mixed says that the value is computed from the origin, so their fields do not line up.
	Mixed   bool
	Cleared classSet // by a defence
	Defence string   // the first on the way
}

// fields are the names of some nested fields. That of a schema's enum ends in "!".
type fields [3]string

// A taint is a set of origins.
type taint []origin

// Past this many, further origins lose their fields.
const maxOrigins = 24

// add reports whether t grew. Of origins that differ only in name, it keeps the first.
func (t *taint) add(origins ...origin) (grew bool) {
	for _, o := range origins {
		if len(*t) >= maxOrigins {
			o.From, o.At, o.Mixed = fields{}, fields{}, true
		}
		if !slices.ContainsFunc(*t, func(old origin) bool {
			return (old.Source == "") == (o.Source == "") && old.Param == o.Param && old.From == o.From && old.At == o.At && old.Cleared == o.Cleared &&
				old.Mixed == o.Mixed && (old.Defence == bySchema) == (o.Defence == bySchema)
		}) {
			*t, grew = append(*t, o), true
		}
	}
	return grew
}

func (t taint) changed(change func(*origin)) (result taint) {
	for _, o := range t {
		change(&o)
		result.add(o)
	}
	return result
}

// mixed is the taint of anything that is computed from the whole value.
func (t taint) mixed() taint { return t.changed(func(o *origin) { o.At, o.Mixed = fields{}, true }) }

func (t taint) defended(name string, clears classSet) taint {
	if name == "" && clears == 0 {
		return t
	}
	return t.changed(func(o *origin) {
		if o.Cleared |= clears; o.Defence == "" || o.Defence == bySchema && name != "" {
			o.Defence = name
		}
	})
}

// field is the taint of one of the value's fields.
func (t taint) field(name string) (result taint) {
	for _, o := range t {
		switch free := slices.Index(o.From[:], ""); {
		case o.At[0] == name:
			o.At = fields{o.At[1], o.At[2]}
		case o.At[0] != "", o.Defence == bySchema && !o.Mixed && strings.HasSuffix(name, "!"):
			continue
		case o.Source != "", o.Mixed:
		case free >= 0:
			o.From[free] = name
		default:
			o.Mixed = true
		}
		result.add(o)
	}
	return result
}

// within is the taint of a struct that has the value in a field.
func (t taint) within(name string) taint {
	return t.changed(func(o *origin) { o.At, o.Mixed = fields{name, o.At[0], o.At[1]}, o.Mixed || o.At[2] != "" })
}

// substitute puts a call's arguments in the place of the parameters.
func (t taint) substitute(args []taint) (result taint) {
	for _, o := range t {
		if o.Source != "" {
			result.add(o)
			continue
		} else if o.Param >= len(args) {
			continue
		}
		given := args[o.Param]
		for _, name := range o.From {
			if name != "" {
				given = given.field(name)
			}
		}
		if given = given.defended(o.Defence, o.Cleared); o.Mixed {
			given = given.mixed()
		}
		for _, name := range slices.Backward(o.At[:]) {
			if name != "" {
				given = given.within(name)
			}
		}
		result.add(given...)
	}
	return result
}

// A summary is what a function does with its parameters. It is a fact.
type summary struct {
	Results  []taint
	Stores   []taint // by parameter: what the function puts in it
	Reaches  []reach
	Handlers []handler
	// Validates is by parameter: what is cleared if the function returns true, or no error.
	Validates []classSet
}

// A reach is a call of a sink, with the parameters that get there.
type reach struct {
	Class class
	Sink  string
	Where string // for other packages
	Given taint
	pos   token.Pos // in its own package
}

// A handler is an argument that will be called with model output as its Input'th parameter.
type handler struct {
	Arg, Input      int
	Source, Defence string
}

func (*summary) AFact() {}

func (s *summary) String() string { return fmt.Sprintf("reaches %d", len(s.Reaches)) }
