package sinkvet

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

func (f *flow) call(instr ssa.CallInstruction) {
	call := instr.Common()
	args := call.Args
	if call.IsInvoke() {
		args = append([]ssa.Value{call.Value}, args...)
	}
	results := f.outcome(call, args)
	if v := instr.Value(); v != nil {
		for i, declared := 0, call.Signature().Results(); i < declared.Len() && len(results) > 0; i++ {
			f.setSlot(slot{v, i}, declared.At(i).Type(), results[min(i, len(results)-1)])
		}
	}
}

// outcome returns the taint of each result, or one for all. The receiver is the first of args.
func (f *flow) outcome(call *ssa.CallCommon, args []ssa.Value) []taint {
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		if builtin.Name() == "copy" {
			f.store(args[0], f.of(args[1]), 0)
		}
		return []taint{f.union(args)}
	}
	object, static := call.Method, call.StaticCallee()
	if static != nil {
		object, _ = static.Object().(*types.Func)
	}
	if object != nil {
		object = object.Origin()
		if f.isMarked(object) {
			return []taint{{{Source: shortName(object)}}}
		} else if t, ok := f.modelled(object, call, args); ok {
			return []taint{t}
		}
	}

	var results []taint
	var all []taint
	for _, arg := range args {
		all = append(all, f.of(arg))
	}
	resolved := false
	for _, callee := range f.callees(call) {
		got, ok := f.invoke(callee, &arguments{args, all}, call.Pos())
		results = append(results, make([]taint, max(len(got)-len(results), 0))...)
		for i := range got {
			results[i].add(got[i]...)
		}
		resolved = resolved || ok
	}
	if resolved && (static != nil || object != nil && object.Pkg() == f.Pkg) { // or an interface of this package
		return results
	}
	guess := f.unknown(object, call, args)
	for i := range results {
		results[i].add(guess...)
	}
	if results == nil {
		return []taint{guess}
	}
	return results
}

func (f *flow) union(values []ssa.Value) (t taint) {
	for _, v := range values {
		t.add(f.of(v)...)
	}
	return t
}

// callees returns, for a dynamic call, all in this package that fit.
func (f *flow) callees(call *ssa.CallCommon) (callees []ssa.Value) {
	switch {
	case call.StaticCallee() != nil:
		return []ssa.Value{call.Value}
	case call.IsInvoke():
		wanted, _ := call.Value.Type().Underlying().(*types.Interface)
		for _, method := range f.methods[call.Method.Name()] {
			if named := namedType(method.Signature.Recv().Type()); wanted != nil && named != nil && named.TypeParams() == nil && types.Implements(types.NewPointer(named), wanted) {
				callees = append(callees, method)
			}
		}
	case !slices.Contains(f.params[:len(f.fn.Params)], call.Value): // a callback is followed where it is passed
		for _, fn := range f.values {
			if types.Identical(fn.Signature, call.Signature()) {
				callees = append(callees, fn)
			}
		}
	}
	return callees
}

type arguments struct {
	values []ssa.Value // or nil, if they are not at hand
	taints []taint
}

// invoke applies the summary of a function or a closure.
func (f *flow) invoke(callee ssa.Value, given *arguments, pos token.Pos) (results []taint, ok bool) {
	var bindings []ssa.Value
	if closure, ok := callee.(*ssa.MakeClosure); ok {
		callee, bindings = closure.Fn, closure.Bindings
	}
	fn, ok := callee.(*ssa.Function)
	if !ok {
		return nil, false
	}
	s := f.summaryOf(fn)
	if s == nil {
		return nil, false
	}
	given = cmp.Or(given, new(arguments))
	values, taints := make([]ssa.Value, len(s.Stores)), make([]taint, len(s.Stores))
	declared := len(values) - len(fn.FreeVars)
	copy(values[:declared], given.values)
	copy(taints[:declared], given.taints)
	for i, v := range bindings {
		values[declared+i], taints[declared+i] = v, f.of(v)
	}

	for _, r := range s.Reaches {
		if r.pos == token.NoPos { // it is in another package
			r.pos, r.Sink = cmp.Or(pos, f.fn.Pos()), fmt.Sprintf("%s, by way of %s (%s)", r.Sink, fn.Name(), r.Where)
		}
		f.arrive(r, r.Given.substitute(taints))
	}
	for i, stored := range s.Stores {
		if values[i] != nil {
			f.store(values[i], stored.substitute(taints), 0)
		}
	}
	for _, h := range s.Handlers {
		if values[h.Arg] != nil {
			f.handle(values[h.Arg], h, pos)
		}
	}
	if given.values != nil {
		f.callBack(given.values, nil, pos)
	}
	for _, result := range s.Results {
		results = append(results, result.substitute(taints))
	}
	return results, true
}

func unwrapped(v ssa.Value) ssa.Value {
	for {
		change, ok := v.(*ssa.ChangeType)
		if !ok {
			return v
		}
		v = change.X
	}
}

// handle follows a function that will be called with model output.
func (f *flow) handle(fn ssa.Value, h handler, pos token.Pos) {
	fn = unwrapped(fn)
	if h.Arg = slices.Index(f.params, fn); h.Arg >= 0 && !slices.Contains(f.Handlers, h) {
		f.Handlers, f.learned = append(f.Handlers, h), true
	}
	inputs := append(make([]taint, h.Input), taint{{Source: h.Source, Defence: h.Defence}})
	f.invoke(fn, &arguments{taints: inputs}, pos)
	if call, ok := fn.(*ssa.Call); ok { // a function made it
		for _, made := range f.values {
			if made.Parent() != nil && made.Parent() == call.Call.StaticCallee() && types.Identical(made.Signature, fn.Type().Underlying()) {
				f.invoke(made, &arguments{taints: inputs}, pos)
			}
		}
	}
}

// callBack assumes that a function among the arguments is called with the others, as the
// body of a range over a function is.
func (f *flow) callBack(args []ssa.Value, more taint, pos token.Pos) {
	for i, arg := range args {
		if signature, ok := arg.Type().Underlying().(*types.Signature); ok {
			others := slices.DeleteFunc(slices.Delete(slices.Clone(args), i, i+1), func(v ssa.Value) bool { return !isData(v.Type()) })
			if t := slices.Concat(f.union(others), more); len(t) > 0 {
				f.invoke(unwrapped(arg), &arguments{taints: slices.Repeat([]taint{t}, signature.Params().Len())}, pos)
			}
		}
	}
}

// unknown guesses from its name what a function with no summary does.
func (f *flow) unknown(object *types.Func, call *ssa.CallCommon, args []ssa.Value) taint {
	if object == nil {
		f.callBack(args, f.of(call.Value), call.Pos())
		return slices.Concat(f.union(args), f.of(call.Value)).mixed()
	}
	f.callBack(args, nil, call.Pos())
	first := len(args) - object.Signature().Params().Len() // after any receiver
	into := -1
	switch name := object.Name(); {
	case first > 0 && fillsReceiver.MatchString(name):
		into = 0
	case fillsFirst.MatchString(name):
		into = first
	case fillsLast.MatchString(name):
		into = len(args) - 1
	}
	if into >= 0 && into < len(args) {
		f.store(args[into], f.union(slices.Delete(slices.Clone(args), into, into+1)).mixed(), 0)
	}
	if object.Pkg() != nil && keepsShape[object.Pkg().Path()] {
		return f.union(args)
	}
	return f.union(args).mixed()
}

// arrive reports model output at a sink, and notes which parameters get there.
func (f *flow) arrive(r reach, given taint) {
	if len(given) == 0 || f.ignored[f.line(r.pos)] {
		return
	}
	for _, o := range given.mixed() {
		switch {
		case o.Cleared&(1<<r.Class) != 0:
		case o.Source != "":
			if key := (report{r.pos, r.Class}); f.reports[key] == "" {
				f.reports[key] = message(o, r)
			}
		default:
			i := slices.IndexFunc(f.Reaches, func(old reach) bool { return old.pos == r.pos && old.Class == r.Class })
			if i < 0 {
				at := f.line(r.pos)
				r.Where, r.Given = fmt.Sprintf("%s/%s:%d", f.Pkg.Name(), filepath.Base(at.Filename), at.Line), nil
				i, f.Reaches = len(f.Reaches), append(f.Reaches, r)
			}
			f.learned = f.Reaches[i].Given.add(o) || f.learned
		}
	}
}

func message(o origin, r reach) string {
	var b strings.Builder
	fmt.Fprintf(&b, "model output from %s reaches %s in %s", o.Source, classes[r.Class].what, r.Sink)
	if o.Defence != "" {
		fmt.Fprintf(&b, "; %s is a mismatched defence", o.Defence)
	}
	return b.String() + "; " + classes[r.Class].advice
}
