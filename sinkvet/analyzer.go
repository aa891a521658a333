// Package sinkvet has the analyzer behind cmd/sinkvet, which finds model output that
// reaches SQL, a process, a path, a URL, a template, a decoder or an interpreter without
// a matching defence.
package sinkvet

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"
)

// Analyzer is for a driver of your own, such as multichecker.
var Analyzer = &analysis.Analyzer{
	Name:      "sinkvet",
	Doc:       "find model output that goes around sinksafe's sinks",
	FactTypes: []analysis.Fact{new(summary), new(marked)},
	Run:       run,
}

// A checker works on one package. It sums up each function until no summary changes.
type checker struct {
	*analysis.Pass
	prog     *ssa.Program
	flows    map[*ssa.Function]*flow
	queue    []*flow
	values   []*ssa.Function // those that are used as values
	methods  map[string][]*ssa.Function
	globals  map[*ssa.Global]taint
	imported map[*types.Func]*summary
	ignored  map[token.Position]bool // by file and line
	reports  map[report]string
}

type report struct {
	pos   token.Pos
	class class
}

func run(pass *analysis.Pass) (any, error) {
	if !isRead(pass) {
		return nil, nil
	}
	c := &checker{
		Pass: pass, prog: ssa.NewProgram(pass.Fset, 0), flows: map[*ssa.Function]*flow{}, methods: map[string][]*ssa.Function{},
		globals: map[*ssa.Global]taint{}, imported: map[*types.Func]*summary{}, ignored: map[token.Position]bool{}, reports: map[report]string{},
	}
	c.readComments()
	c.checkConstants()

	declared := c.build()
	for len(c.queue) > 0 {
		f := c.queue[0]
		c.queue, f.queued = c.queue[1:], false
		f.solve()
	}
	for _, fn := range declared {
		if object := fn.Object(); object != nil && object.Exported() {
			pass.ExportObjectFact(object, &c.flows[fn].summary)
		}
	}
	for _, r := range slices.SortedFunc(maps.Keys(c.reports), func(a, b report) int { return cmp.Or(cmp.Compare(a.pos, b.pos), cmp.Compare(a.class, b.class)) }) {
		pass.Report(analysis.Diagnostic{Pos: r.pos, Category: classes[r.class].name, Message: c.reports[r]})
	}
	return nil, nil
}

// isRead holds for the user's own packages, and for a dependency that works with a model or a
// database. What the others do is in the tables, or is guessed from a function's name.
func isRead(pass *analysis.Pass) bool {
	path, module := pass.Pkg.Path(), cmp.Or(pass.Module, new(analysis.Module))
	switch {
	case len(pass.Files) == 0, isModelled(path):
		return false
	case module.Path == "" || module.Path == "std":
		return !isStandard(path) || path == "command-line-arguments"
	case module.Version != "" && strings.Contains(pass.Fset.File(pass.Files[0].FileStart).Name(), "@v"): // in the module cache
		return slices.ContainsFunc(pass.Pkg.Imports(), func(imported *types.Package) bool { return isModelled(imported.Path()) })
	}
	return true
}

// build does without the buildssa pass, which would also run for the packages that are skipped.
func (c *checker) build() (declared []*ssa.Function) {
	for _, imported := range c.Pkg.Imports() {
		c.prog.CreatePackage(imported, nil, nil, true)
	}
	pkg := c.prog.CreatePackage(c.Pkg, c.Files, c.TypesInfo, false)
	pkg.Build()
	declared = append(declared, pkg.Func("init"))
	for _, file := range c.Files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && decl.Body != nil && decl.Name.Name != "_" {
				fn := c.prog.FuncValue(c.TypesInfo.Defs[decl.Name].(*types.Func))
				if declared = append(declared, fn); decl.Recv != nil {
					c.methods[fn.Name()] = append(c.methods[fn.Name()], fn)
				}
			}
		}
	}
	for _, fn := range declared {
		c.flowOf(fn)
	}
	return declared
}

// flowOf queues a function when it is first seen, with those that it uses as values.
func (c *checker) flowOf(fn *ssa.Function) *flow {
	if f := c.flows[fn]; f != nil {
		return f
	}
	f := newFlow(c, fn)
	c.flows[fn] = f
	c.enqueue(f)
	f.findValidation()
	for _, b := range fn.Blocks {
		for _, instr := range b.Instrs {
			call, _ := instr.(ssa.CallInstruction)
			for _, operand := range instr.Operands(nil) {
				used, ok := (*operand).(*ssa.Function)
				if ok && (call == nil || operand != &call.Common().Value) && !slices.Contains(c.values, used) {
					c.values = append(c.values, used)
				}
				if ok && used.Parent() != nil {
					c.flowOf(used)
				}
			}
		}
	}
	return f
}

func (c *checker) enqueue(f *flow) {
	if !f.queued {
		c.queue, f.queued = append(c.queue, f), true
	}
}

// summaryOf returns nil for a function of which nothing is known.
func (f *flow) summaryOf(fn *ssa.Function) *summary {
	fn = cmp.Or(fn.Origin(), fn)
	if fn.Blocks != nil {
		callee := f.flowOf(fn)
		if !slices.Contains(callee.callers, f) {
			callee.callers = append(callee.callers, f)
		}
		return &callee.summary
	}
	object, ok := fn.Object().(*types.Func)
	if !ok {
		return nil
	}
	s, known := f.imported[object]
	if !known {
		if s = new(summary); !f.ImportObjectFact(object, s) {
			s = nil
		}
		f.imported[object] = s
	}
	return s
}
