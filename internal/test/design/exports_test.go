package design

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A surface walks all that a program can reach from a package's exported names.
type surface struct {
	from  string // the exported name that is being walked
	seen  map[types.Type]bool
	leaks []string
}

// leaksOf lists the internal types, fields and methods that a package lets a program reach.
func leaksOf(pkg *types.Package) []string {
	s := &surface{seen: map[types.Type]bool{}}
	for _, name := range pkg.Scope().Names() {
		if token.IsExported(name) {
			s.from = pkg.Name() + "." + name
			s.walk(pkg.Scope().Lookup(name).Type())
		}
	}
	return s.leaks
}

// enter notes an object that is internal, and reports whether it is one of the module's others.
func (s *surface) enter(object types.Object) bool {
	if object.Pkg() == nil {
		return false
	}
	directory, inModule := directoryOf(object.Pkg().Path())
	if inModule && isInternal(directory) {
		s.leaks = append(s.leaks, s.from+" exposes "+object.Pkg().Name()+"."+object.Name())
		return false
	}
	return inModule
}

func (s *surface) walk(t types.Type) {
	if s.seen[t] {
		return
	}
	s.seen[t] = true

	switch t := t.(type) {
	case *types.Alias:
		s.enter(t.Obj())
		s.walk(t.Rhs())
	case *types.Named:
		s.walkNamed(t)
	case *types.TypeParam:
		s.walk(t.Constraint())
	case *types.Signature:
		for parameter := range t.TypeParams().TypeParams() {
			s.walk(parameter)
		}
		s.walk(t.Params())
		s.walk(t.Results())
	case *types.Tuple:
		for variable := range t.Variables() {
			s.walk(variable.Type())
		}
	case *types.Struct:
		s.walkFields(t)
	case *types.Interface:
		s.walkMethods(t)
		for embedded := range t.EmbeddedTypes() {
			s.walk(embedded)
		}
	case *types.Union:
		for term := range t.Terms() {
			s.walk(term.Type())
		}
	case *types.Map:
		s.walk(t.Key())
		s.walk(t.Elem())
	case interface{ Elem() types.Type }: // a pointer, slice, array or channel
		s.walk(t.Elem())
	}
}

func (s *surface) walkNamed(t *types.Named) {
	for argument := range t.TypeArgs().Types() {
		s.walk(argument)
	}
	if !s.enter(t.Obj()) {
		return
	}
	for parameter := range t.TypeParams().TypeParams() {
		s.walk(parameter)
	}
	s.walk(t.Underlying())
	s.walkMethods(types.NewPointer(t.Origin()))
}

// walkFields also takes the fields that an unexported, embedded struct promotes.
func (s *surface) walkFields(t *types.Struct) {
	for field := range t.Fields() {
		if field.Exported() && s.enter(field) {
			s.walk(field.Type())
		}
		if !field.Embedded() {
			continue
		}
		embedded := field.Type()
		if pointer, ok := embedded.(*types.Pointer); ok {
			embedded = pointer.Elem()
		}
		if inner, ok := embedded.Underlying().(*types.Struct); ok {
			s.walk(inner)
		}
	}
}

// walkMethods takes the promoted methods too.
func (s *surface) walkMethods(t types.Type) {
	for selection := range types.NewMethodSet(t).Methods() {
		method := selection.Obj().(*types.Func).Origin()
		if method.Exported() && s.enter(method) {
			s.walk(method.Type())
		}
	}
}

func TestNoExportedSignatureNamesAnInternalType(t *testing.T) {
	for _, pkg := range modulePackages(t) {
		directory, _ := directoryOf(pkg.PkgPath)
		if !isInternal(directory) {
			assert.Empty(t, leaksOf(pkg.Types))
		}
	}
}

// onePackage is the importer that has only that package.
type onePackage struct{ pkg *types.Package }

func (i onePackage) Import(string) (*types.Package, error) { return i.pkg, nil }

func typeCheck(t *testing.T, path, source string, imported *types.Package) *types.Package {
	t.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "p.go", source, 0)
	require.NoError(t, err)
	config := types.Config{Importer: onePackage{imported}}
	pkg, err := config.Check(path, files, []*ast.File{file}, nil)
	require.NoError(t, err)
	return pkg
}

func TestAnInternalTypeInASignatureIsNoticed(t *testing.T) {
	engine := typeCheck(t, module+"/internal/engine", `package engine
		type Plan struct{}
		type Runner struct{}
		func (Runner) Run() {}
		type Open struct{ Field int }`, nil)

	for _, test := range []struct {
		name, declaration string
		leaks             bool
	}{
		{"an unexported field", "type P struct{ plan engine.Plan }", false},
		{"an unexported method", "type P struct{}; func (P) plan() engine.Plan { panic(0) }", false},
		{"an embedded view", "type view = engine.Plan; type P struct{ view }", false},
		{"a result", "func F() *engine.Plan { return nil }", true},
		{"a parameter's element", "func F(map[string][]engine.Plan) {}", true},
		{"a method", "type P struct{}; func (*P) Plan() engine.Plan { panic(0) }", true},
		{"a method of an unexported result", "type p struct{}; func (p) Plan(engine.Plan) {}; func F() p { return p{} }", true},
		{"a field", "type P struct{ Plan engine.Plan }", true},
		{"an alias", "type P = engine.Plan", true},
		{"an interface", "type I interface{ Plan() engine.Plan }", true},
		{"a type argument", "type L[T any] struct{}; var V L[engine.Plan]", true},
		{"a constraint", "func F[T engine.Plan | int]() {}", true},
		{"a promoted method", "type runner = engine.Runner; type P struct{ runner }", true},
		{"a promoted field", "type open = engine.Open; type P struct{ *open }", true},
	} {
		t.Run(test.name, func(t *testing.T) {
			source := `package public; import "` + engine.Path() + `"; ` + test.declaration
			leaks := leaksOf(typeCheck(t, module+"/public", source, engine))
			assert.Equal(t, test.leaks, len(leaks) > 0, leaks)
		})
	}
}
