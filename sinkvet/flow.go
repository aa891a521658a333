package sinkvet

import (
	"cmp"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// A flow follows the values of one function. A pointer stands for what it points to, and a
// collection for all of its elements. The order of stores does not count.
type flow struct {
	*checker
	summary
	fn      *ssa.Function
	params  []ssa.Value
	taints  map[slot]taint
	callers []*flow
	queued  bool

	block         *ssa.BasicBlock // being visited
	grew, learned bool            // a taint, and the summary
}

// A slot is a value, or one of a call's results.
type slot struct {
	value ssa.Value
	index int
}

func newFlow(c *checker, fn *ssa.Function) *flow {
	f := &flow{checker: c, fn: fn, taints: map[slot]taint{}}
	for _, p := range fn.Params {
		f.params = append(f.params, p)
	}
	for _, v := range fn.FreeVars {
		f.params = append(f.params, v)
	}
	f.Results, f.Stores = make([]taint, fn.Signature.Results().Len()), make([]taint, len(f.params))
	for i, p := range f.params {
		f.set(p, taint{{Param: i}})
	}
	if isToolMethod(fn) {
		f.set(fn.Params[2], taint{{Source: "a tool's input"}})
	}
	return f
}

func (f *flow) solve() {
	for f.grew = true; f.grew; {
		f.grew = false
		for _, f.block = range f.fn.Blocks {
			for _, instr := range f.block.Instrs {
				f.visit(instr)
			}
		}
	}
	if f.learned {
		f.learned = false
		for _, caller := range f.callers {
			f.enqueue(caller)
		}
	}
}

// of returns the taint of v where it is used, after the checks on the way there.
func (f *flow) of(v ssa.Value) taint {
	t := f.taints[slot{v, 0}]
	if g, ok := v.(*ssa.Global); ok {
		t = f.globals[g]
	}
	if named := namedType(v.Type()); named != nil && f.isMarked(named.Obj()) {
		t = append(slices.Clip(t), origin{Source: shortName(named.Obj())})
	}
	if t != nil && isString(v.Type()) {
		return f.guarded(v, t)
	}
	return t
}

func (f *flow) set(v ssa.Value, t taint) { f.setSlot(slot{v, 0}, v.Type(), t) }

func (f *flow) setSlot(s slot, of types.Type, t taint) {
	if len(t) == 0 || isHarmless(of) {
		return
	}
	known := f.taints[s]
	grew := known.add(t...)
	f.taints[s], f.grew = known, f.grew || grew
}

func (f *flow) visit(instr ssa.Instruction) {
	switch v := instr.(type) {
	case ssa.CallInstruction:
		f.call(v)
	case *ssa.MakeClosure: // it may be called where that cannot be seen
		results, _ := f.invoke(v, nil, v.Pos())
		f.set(v, slices.Concat(results...).mixed())
	case *ssa.Store:
		f.store(v.Addr, f.of(v.Val), 0)
	case *ssa.MapUpdate:
		f.store(v.Map, slices.Concat(f.of(v.Key), f.of(v.Value)), 0)
	case *ssa.Send:
		f.store(v.Chan, f.of(v.X), 0)
	case *ssa.Select:
		for _, state := range v.States {
			if f.set(v, f.of(state.Chan)); state.Send != nil {
				f.store(state.Chan, f.of(state.Send), 0)
			}
		}
	case *ssa.Return:
		for i, result := range v.Results {
			f.learned = f.Results[i].add(f.of(result)...) || f.learned
		}
	case *ssa.Field:
		f.set(v, f.fieldOf(v.X, v.Field))
	case *ssa.FieldAddr:
		f.set(v, f.fieldOf(v.X, v.Field))
	case *ssa.Extract:
		if _, ok := v.Tuple.(*ssa.Call); ok {
			f.set(v, f.taints[slot{v.Tuple, v.Index}])
		} else {
			f.set(v, f.of(v.Tuple))
		}
	case *ssa.BinOp:
		f.set(v, slices.Concat(f.of(v.X), f.of(v.Y)))
	case *ssa.Phi:
		here := f.block
		for i, edge := range v.Edges {
			f.block = here.Preds[i]
			f.set(v, f.guardedOnEdge(edge, here))
		}
		f.block = here
	case *ssa.MakeInterface:
		if !isCharacter(v.X.Type()) { // it is printed as a number
			f.set(v, f.of(v.X))
		}
	case ssa.Value:
		if x := operand(v); x != nil {
			f.set(v, f.of(x))
			f.convert(v, x)
		}
	}
}

// operand returns what v is a copy, a part or a view of. An index or a key is not that, so
// a lookup in a constant map is clean.
func operand(v ssa.Value) ssa.Value {
	switch v.(type) {
	case *ssa.UnOp, *ssa.Index, *ssa.IndexAddr, *ssa.Lookup, *ssa.Slice, *ssa.Range, *ssa.Next, *ssa.TypeAssert, *ssa.MakeInterface,
		*ssa.Convert, *ssa.MultiConvert, *ssa.ChangeType, *ssa.ChangeInterface, *ssa.SliceToArrayPointer, *ssa.Extract:
		return *v.(ssa.Instruction).Operands(nil)[0]
	}
	return nil
}

func (f *flow) convert(v, x ssa.Value) {
	switch v.(type) {
	case *ssa.Convert, *ssa.ChangeType:
		if named := namedType(v.Type()); named != nil && v.Pos() != token.NoPos && isString(v.Type()) {
			if class, ok := conversions[nameOf(named.Obj())]; ok {
				f.arrive(reach{Class: class, Sink: shortName(named.Obj()), pos: v.Pos()}, f.of(x))
			}
		}
	}
}

func (f *flow) fieldOf(x ssa.Value, index int) taint {
	field, name := fieldAt(x.Type(), index)
	if field == nil {
		return f.of(x).mixed()
	} else if isHarmless(field.Type()) || isCharacter(field.Type()) {
		return nil
	}
	t := f.of(x).field(name)
	if named := namedType(x.Type()); named != nil && isSource(named.Obj(), field.Name()) {
		t.add(origin{Source: shortName(named.Obj()) + "." + field.Name()})
	} else if f.isMarked(field.Origin()) {
		t.add(origin{Source: "the field " + field.Name()})
	}
	return t
}

func fieldAt(of types.Type, index int) (field *types.Var, step string) {
	if p, ok := of.Underlying().(*types.Pointer); ok {
		of = p.Elem()
	}
	s, ok := of.Underlying().(*types.Struct)
	if !ok { // a type parameter
		return nil, ""
	}
	field = s.Field(index)
	if rules := reflect.StructTag(s.Tag(index)).Get("validate"); strings.Contains(","+rules, ",oneof=") && !strings.Contains(rules, "|") {
		return field, field.Name() + "!"
	}
	return field, field.Name()
}

// store puts t in what v refers to, and so in all that v was reached from.
func (f *flow) store(v ssa.Value, t taint, depth int) {
	if len(t) == 0 || depth > 12 || isString(v.Type()) {
		return
	}
	if i := slices.Index(f.params, v); i >= 0 {
		f.learned = f.Stores[i].add(t...) || f.learned
	}
	f.set(v, t)
	switch v := v.(type) {
	case *ssa.Global:
		if known := f.globals[v]; known.add(slices.DeleteFunc(slices.Clone(t), func(o origin) bool { return o.Source == "" })...) {
			f.globals[v] = known
			for _, other := range f.flows {
				f.enqueue(other)
			}
		}
	case *ssa.FieldAddr:
		_, name := fieldAt(v.X.Type(), v.Field)
		if owner := namedType(v.X.Type()); owner != nil {
			if class, ok := sinkFields[nameOf(owner.Obj())+"."+name]; ok {
				f.arrive(reach{Class: class, Sink: shortName(owner.Obj()) + "." + name, pos: cmp.Or(v.Pos(), f.fn.Pos())}, t)
			}
		}
		f.store(v.X, t.within(name), depth+1)
	case *ssa.Field:
		_, name := fieldAt(v.X.Type(), v.Field)
		f.store(v.X, t.within(name), depth+1)
	case *ssa.Phi:
		for _, edge := range v.Edges {
			if _, isNil := edge.(*ssa.Const); !isNil {
				f.store(edge, t, depth+6)
			}
		}
	default:
		if x := operand(v); x != nil {
			f.store(x, t, depth+1)
		}
	}
}
