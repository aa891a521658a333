package sinkvet

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// guarded applies the checks of a string that every way to the current block has passed.
func (f *flow) guarded(v ssa.Value, t taint) taint {
	for b := f.block; b != nil && t != nil; b = b.Idom() {
		if len(b.Preds) == 0 {
			continue
		}
		name, clears := f.check(v, b.Preds[0], b)
		for _, from := range b.Preds[1:] {
			if other, also := f.check(v, from, b); other != name || also != clears {
				name, clears = "", clears&also
			}
		}
		if clears == everyClass {
			return nil
		}
		t = t.defended(name, clears)
	}
	return t
}

func (f *flow) guardedOnEdge(v ssa.Value, to *ssa.BasicBlock) taint {
	if _, clears := f.check(v, f.block, to); clears == everyClass {
		return nil
	}
	return f.of(v)
}

// check says what the branch from one block to the next shows of v.
func (f *flow) check(v ssa.Value, from, to *ssa.BasicBlock) (name string, clears classSet) {
	branch, ok := from.Instrs[len(from.Instrs)-1].(*ssa.If)
	if !ok {
		return "", 0
	}
	return f.shows(v, branch.Cond, from.Succs[0] == to)
}

// shows says what it means for v that a condition holds, or does not.
func (f *flow) shows(v, condition ssa.Value, holds bool) (name string, clears classSet) {
	if found, ok := condition.(*ssa.Extract); ok {
		condition = found.Tuple
	}
	isFixed := func(list ssa.Value) bool {
		return !slices.ContainsFunc(f.taints[slot{list, 0}], func(o origin) bool { return o.Source != "" })
	}
	switch c := condition.(type) {
	case *ssa.BinOp:
		for _, sides := range [][2]ssa.Value{{c.X, c.Y}, {c.Y, c.X}} {
			if _, constant := sides[1].(*ssa.Const); constant && same(sides[0], v) && (c.Op == token.EQL && holds || c.Op == token.NEQ && !holds) {
				return "", everyClass
			}
			if call, ok := sides[0].(*ssa.Call); ok && isNil(sides[1]) && (c.Op == token.EQL) == holds {
				return f.validated(v, call)
			}
			if length, ok := sides[0].(*ssa.Call); ok && length.Call.Value.Name() == "len" && len(length.Call.Args) == 1 && same(length.Call.Args[0], v) {
				return "a length check", 0
			}
		}
	case *ssa.Lookup:
		if holds && same(c.Index, v) && isFixed(c.X) {
			return "", everyClass
		}
	case *ssa.Call:
		callee, args := c.Call.StaticCallee(), c.Call.Args
		if callee == nil || callee.Object() == nil || !slices.ContainsFunc(args, func(arg ssa.Value) bool { return same(arg, v) }) {
			break
		}
		switch object := callee.Object().(*types.Func); nameOf(object) {
		case "slices.Contains":
			if holds && isFixed(args[0]) {
				return "", everyClass
			}
		case "path/filepath.IsLocal", "io/fs.ValidPath":
			if holds {
				return shortName(object), 1 << filePath
			}
		case "strings.Contains", "strings.ContainsAny", "strings.HasPrefix", "strings.HasSuffix", "regexp.Regexp.MatchString":
			return "a check with " + shortName(object), 0
		default:
			if holds {
				return f.validated(v, c)
			}
		}
	}
	return "", 0
}

func isNil(v ssa.Value) bool {
	c, ok := v.(*ssa.Const)
	return ok && c.IsNil()
}

// validated says what it means for v that a call has returned true, or no error.
func (f *flow) validated(v ssa.Value, call *ssa.Call) (name string, clears classSet) {
	callee, i := call.Call.StaticCallee(), slices.IndexFunc(call.Call.Args, func(arg ssa.Value) bool { return same(arg, v) })
	if callee == nil || i < 0 {
		return "", 0
	}
	if s := f.summaryOf(callee); s != nil && i < len(s.Validates) {
		return "a check with " + callee.Name(), s.Validates[i]
	}
	return "", 0
}

// findValidation works that out for each parameter, if the one result is a bool or an error.
func (f *flow) findValidation() {
	results := f.fn.Signature.Results()
	if results.Len() != 1 || !slices.Contains([]string{"bool", "error"}, results.At(0).Type().String()) {
		return
	}
	validates := make([]classSet, len(f.fn.Params))
	for i, p := range f.fn.Params {
		if !isString(p.Type()) {
			continue
		}
		validates[i] = everyClass
		for _, b := range f.fn.Blocks {
			if exit, ok := b.Instrs[len(b.Instrs)-1].(*ssa.Return); ok {
				validates[i] &= f.onSuccess(p, exit.Results[0], b)
			}
		}
	}
	f.Validates = validates
}

// onSuccess returns what is cleared for v if result, at the end of a block, is true or nil.
func (f *flow) onSuccess(v, result ssa.Value, b *ssa.BasicBlock) classSet {
	switch r := result.(type) {
	case *ssa.Const:
		if r.Value != nil && r.Value.String() == "false" {
			return everyClass
		}
	case *ssa.MakeInterface:
		return everyClass
	case *ssa.UnOp:
		if _, ok := r.X.(*ssa.Global); ok && r.Type().String() == "error" {
			return everyClass
		}
	case *ssa.Call:
		if callee := r.Call.StaticCallee(); callee != nil && (callee.String() == "errors.New" || callee.String() == "fmt.Errorf") {
			return everyClass
		}
	case *ssa.Phi:
		all := everyClass
		for i, edge := range r.Edges {
			from := r.Block().Preds[i]
			_, clears := f.check(v, from, r.Block())
			if _, nested := edge.(*ssa.Phi); !nested {
				clears |= f.onSuccess(v, edge, from)
			}
			all &= clears
		}
		return all
	}
	_, clears := f.shows(v, result, true)
	f.block = b
	if t := f.guarded(v, taint{{}}); t != nil {
		return clears | t[0].Cleared
	}
	return everyClass
}

// same also holds for two reads of one variable or field.
func same(a, b ssa.Value) bool {
	switch a := a.(type) {
	case *ssa.UnOp:
		b, ok := b.(*ssa.UnOp)
		return ok && (a == b || a.Op == token.MUL && b.Op == token.MUL && same(a.X, b.X))
	case *ssa.FieldAddr:
		b, ok := b.(*ssa.FieldAddr)
		return ok && a.Field == b.Field && same(a.X, b.X)
	case *ssa.Field:
		b, ok := b.(*ssa.Field)
		return ok && a.Field == b.Field && same(a.X, b.X)
	}
	return a == b
}
