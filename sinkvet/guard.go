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
			_, also := f.check(v, from, b)
			clears &= also
		}
		if clears == everyClass {
			return nil
		} else if name != "" {
			t = t.defended(name, clears)
		}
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
	condition, holds := branch.Cond, from.Succs[0] == to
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
		}
	}
	return "", 0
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
