package sinkvet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/ssa"
)

// A checker works on one package.
type checker struct {
	*analysis.Pass
	flows map[*ssa.Function]*flow
	queue []*flow // those to solve, or to solve again

	// These are what a dynamic call may reach.
	funcValues []*ssa.Function            // the functions that are used as values
	methods    map[string][]*ssa.Function // by name

	globals  map[*ssa.Global]taint
	imported map[*types.Func]*summary // nil for a function that has none
	ignored  map[token.Position]bool  // by file and line
	reports  map[report]string        // the message of each
}

func newChecker(pass *analysis.Pass) *checker {
	return &checker{
		Pass:     pass,
		flows:    map[*ssa.Function]*flow{},
		methods:  map[string][]*ssa.Function{},
		globals:  map[*ssa.Global]taint{},
		imported: map[*types.Func]*summary{},
		ignored:  map[token.Position]bool{},
		reports:  map[report]string{},
	}
}

// build turns the package into SSA form, and returns the functions that it declares.
// It does without the buildssa pass, which would also run for the packages that are skipped.
func (c *checker) build() []*ssa.Function {
	program := ssa.NewProgram(c.Fset, 0)
	for _, imported := range c.Pkg.Imports() {
		program.CreatePackage(imported, nil, nil, true)
	}
	pkg := program.CreatePackage(c.Pkg, c.Files, c.TypesInfo, false)
	pkg.Build()

	declared := []*ssa.Function{pkg.Func("init")}
	for _, file := range c.Files {
		for _, decl := range file.Decls {
			funcDecl, ok := decl.(*ast.FuncDecl)
			if !ok || funcDecl.Body == nil || funcDecl.Name.Name == "_" {
				continue
			}
			object := c.TypesInfo.Defs[funcDecl.Name].(*types.Func)
			fn := program.FuncValue(object)
			declared = append(declared, fn)
			if funcDecl.Recv != nil {
				c.methods[fn.Name()] = append(c.methods[fn.Name()], fn)
			}
		}
	}
	return declared
}

// solve works through the functions until no summary changes.
func (c *checker) solve(declared []*ssa.Function) {
	for _, fn := range declared {
		c.flowOf(fn)
	}
	for len(c.queue) > 0 {
		next := c.queue[0]
		c.queue = c.queue[1:]
		next.queued = false
		next.solve()
	}
}

func (c *checker) enqueue(f *flow) {
	if !f.queued {
		f.queued = true
		c.queue = append(c.queue, f)
	}
}

// flowOf returns the flow of a function. It makes and queues one when it first sees the function.
func (c *checker) flowOf(fn *ssa.Function) *flow {
	if f := c.flows[fn]; f != nil {
		return f
	}
	f := newFlow(c, fn)
	c.flows[fn] = f
	c.enqueue(f)
	f.Validates = f.findValidation()
	for _, block := range fn.Blocks {
		for _, instr := range block.Instrs {
			c.noteFunctionsIn(instr)
		}
	}
	return f
}

// noteFunctionsIn records the functions that an instruction uses as values, and queues the
// function literals among its operands.
func (c *checker) noteFunctionsIn(instr ssa.Instruction) {
	call, isCall := instr.(ssa.CallInstruction)
	for _, operand := range instr.Operands(nil) {
		fn, ok := (*operand).(*ssa.Function)
		if !ok {
			continue
		}
		isCallee := isCall && operand == &call.Common().Value
		if !isCallee && !slices.Contains(c.funcValues, fn) {
			c.funcValues = append(c.funcValues, fn)
		}
		if isLiteral := fn.Parent() != nil; isLiteral {
			c.flowOf(fn)
		}
	}
}

// exportSummaries makes the summaries of exported functions known to the packages that import them.
func (c *checker) exportSummaries(declared []*ssa.Function) {
	for _, fn := range declared {
		object := fn.Object()
		if object != nil && object.Exported() {
			c.ExportObjectFact(object, &c.flows[fn].summary)
		}
	}
}

// importSummary returns the summary of another package's function, or nil if it has none.
func (c *checker) importSummary(object *types.Func) *summary {
	if cached, ok := c.imported[object]; ok {
		return cached
	}
	found := new(summary)
	if !c.ImportObjectFact(object, found) {
		found = nil
	}
	c.imported[object] = found
	return found
}
