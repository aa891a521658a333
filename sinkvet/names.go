package sinkvet

import (
	"go/types"
	"regexp"
	"strings"
	"sync"
)

const library = "github.com/sinksafe/sinksafe/"

var (
	majorVersion = regexp.MustCompile(`[/.]v\d+(/|\z)`)
	unversioned  sync.Map // by package path
)

func withoutVersion(path string) string {
	plain, ok := unversioned.Load(path)
	if !ok {
		plain, _ = unversioned.LoadOrStore(path, majorVersion.ReplaceAllString(path, "$1"))
	}
	return plain.(string)
}

// nameOf returns a name such as database/sql.DB.Query, with no major version in it.
func nameOf(object types.Object) string {
	if object.Pkg() == nil {
		return object.Name()
	}
	return withoutVersion(object.Pkg().Path()) + "." + localName(object)
}

func shortName(object types.Object) string { return object.Pkg().Name() + "." + localName(object) }

func localName(object types.Object) string {
	if fn, ok := object.(*types.Func); ok && fn.Signature().Recv() != nil {
		if named := namedType(fn.Signature().Recv().Type()); named != nil {
			return named.Obj().Name() + "." + fn.Name()
		}
	}
	return object.Name()
}

func isStandard(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return !strings.Contains(first, ".")
}

// namedType looks through a pointer.
func namedType(t types.Type) *types.Named {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}

func isString(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&types.IsString != 0
}

func isCharacter(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && (basic.Kind() == types.Byte || basic.Kind() == types.Rune)
}

// isData holds for text and collections.
func isData(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Slice, *types.Map, *types.Chan:
		return true
	}
	return isString(t)
}

// isHarmless holds for a type that cannot carry text to a sink.
func isHarmless(t types.Type) bool {
	if _, ok := t.Underlying().(*types.Basic); ok {
		return !isString(t) && !isCharacter(t)
	}
	named := namedType(t)
	if named == nil {
		return false
	}
	pkg := named.Obj().Pkg()
	return pkg == nil || pkg.Path() == "context" || pkg.Path() == "time" || pkg.Path() == "testing" || pkg.Path() == "log/slog" // nil is for error
}
