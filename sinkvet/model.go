package sinkvet

import (
	"go/types"
	"sync"

	"golang.org/x/tools/go/ssa"
)

// A model is what the tables say of one function.
type model struct {
	sink        *sink
	defence     *defence
	isSource    bool
	unescapes   bool
	cleanResult bool
}

var models sync.Map // by name

func modelOf(fn *types.Func) model {
	name := nameOf(fn)
	if cached, ok := models.Load(name); ok {
		return cached.(model)
	}
	m := model{
		sink:        sinkNamed(name),
		defence:     defenceNamed(name),
		isSource:    isListedSource(fn.Pkg(), localName(fn)),
		unescapes:   unescapers.match(name),
		cleanResult: cleanResults.match(name),
	}
	models.Store(name, m)
	return m
}

func sinkNamed(name string) *sink {
	for i := range sinks {
		if sinks[i].names.match(name) {
			return &sinks[i]
		}
	}
	return nil
}

func defenceNamed(name string) *defence {
	for i := range defences {
		if defences[i].names.match(name) {
			return &defences[i]
		}
	}
	return nil
}

// applyModel applies the tables to a call, and returns the taint of its results. It reports false
// if they do not know the function.
func (f *flow) applyModel(fn *types.Func, call *ssa.CallCommon, withReceiver []ssa.Value) (taint, bool) {
	receivers := max(len(withReceiver)-fn.Signature().Params().Len(), 0)
	args := withReceiver[receivers:]

	if h, ok := handlers[nameOf(fn)]; ok && h.Arg < len(args) {
		h.Source = "the input of a handler given to " + shortName(fn)
		f.followHandler(args[h.Arg], h, call.Pos())
		return nil, true
	}

	m := modelOf(fn)
	if m.sink == nil && call.IsInvoke() && looksLikeSQL(fn) {
		m.sink = &sink{class: sqlText, arg: firstText}
	}
	switch {
	case m.isSource:
		return f.applySource(fn, args), true
	case m.sink != nil:
		at := reach{Class: m.sink.class, Sink: shortName(fn), pos: call.Pos()}
		f.reachSink(at, f.taintOfAll(m.sink.dangerous(args)))
		return nil, true
	case m.defence != nil:
		by := protection{name: shortName(fn), clears: m.defence.clears}
		return f.taintOfAll(withReceiver).mixed().defended(by), true
	case m.unescapes:
		return f.taintOfAll(withReceiver).undefended(), true
	}
	return nil, m.cleanResult
}

// applySource returns the taint of a source's result. A source that decodes also fills its last argument.
func (f *flow) applySource(fn *types.Func, args []ssa.Value) taint {
	if fn.Name() == "Value" { // of schema.Valid
		return taint{{Source: shortName(fn), Defence: bySchema}}
	}
	t := fromSource(shortName(fn))
	if fillsLast.MatchString(fn.Name()) {
		f.store(args[len(args)-1], t)
	}
	return t
}

// looksLikeSQL reports whether a method has the name and the result of a SQL library's, as in an
// application's own interface to its database.
func looksLikeSQL(method *types.Func) bool {
	results := method.Signature().Results()
	if !sqlMethod.MatchString(method.Name()) || results.Len() == 0 {
		return false
	}
	named := namedType(results.At(0).Type())
	if named == nil || named.Obj().Pkg() == nil {
		return false
	}
	return sqlPackages.match(withoutVersion(named.Obj().Pkg().Path()))
}

// dangerous returns those of a call's arguments that must not hold model output.
func (s *sink) dangerous(args []ssa.Value) []ssa.Value {
	switch s.arg {
	case allArgs:
		return args
	case allText:
		return filter(args, isText)
	case firstText:
		return pick(filter(args, isText), 0)
	}
	return pick(args, s.arg)
}

// pick returns a list of just the i'th value, or none if there is no such value.
func pick(values []ssa.Value, i int) []ssa.Value {
	if i >= len(values) {
		return nil
	}
	return values[i : i+1]
}
