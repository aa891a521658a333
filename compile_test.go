package sinksafe_test

import (
	"fmt"
	"go/token"
	"go/types"
	"path"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	gopackages "golang.org/x/tools/go/packages"

	"github.com/sinksafe/sinksafe/sink/sinktest"
)

const module = "github.com/sinksafe/sinksafe/"

var packages = []string{"allowlist", "capability", "capability/sandbox", "codec", "param", "schema", "sink"}

// parameters has a call for each sink parameter, with x in its place, and its proof.
var parameters = map[string]string{
	"new(sink.Files).ReadFile(ctx, g, x)":                       "allowlist.Path",
	"new(sink.Files).ReadRange(ctx, g, x, 0, 1)":                "allowlist.Path",
	"new(sink.Files).Stat(ctx, g, x)":                           "allowlist.Path",
	"new(sink.Files).ReadDir(ctx, g, x)":                        "allowlist.Path",
	"new(sink.Files).Walk(ctx, g, x, nil)":                      "allowlist.Path",
	"new(sink.Files).WriteFile(ctx, g, x, nil)":                 "allowlist.Path",
	"new(sink.Files).ReadWith(ctx, g, x, nil)":                  "allowlist.Path",
	"new(sink.Files).WriteFileAll(ctx, g, x, nil)":              "allowlist.Path",
	"new(sink.Files).EditFile(ctx, g, x, nil)":                  "allowlist.Path",
	"new(sink.Files).MkdirAll(ctx, g, x)":                       "allowlist.Path",
	"new(sink.Files).Remove(ctx, g, x)":                         "allowlist.Path",
	"new(sink.Files).Rename(ctx, g, x, allowlist.Path{})":       "allowlist.Path",
	"new(sink.Files).Rename(ctx, g, allowlist.Path{}, x)":       "allowlist.Path",
	"new(sink.Files).Apply(ctx, g, x)":                          "sandbox.Changes",
	"new(sink.HTTP).Get(ctx, g, x)":                             "allowlist.URL",
	"new(sink.HTTP).Do(ctx, g, x)":                              "param.Request",
	"new(sink.SQL).Query(ctx, g, x)":                            "param.Statement",
	"new(sink.SQL).Select(ctx, g, x)":                           "allowlist.Select",
	"new(sink.SQL).Exec(ctx, g, x)":                             "param.Statement",
	"new(sink.Shell).Run(ctx, g, x)":                            "param.Argv",
	"new(sink.Shell).RunPipeline(ctx, g, x)":                    "allowlist.Pipeline",
	"new(sink.Code).Run(ctx, g, x)":                             "sandbox.Script",
	"new(sink.Template).Render(ctx, g, nil, x)":                 "param.Page",
	"new(sink.Template).WriteHTML(ctx, g, nil, x)":              "allowlist.HTML",
	"new(sink.Template).WriteMarkdown(ctx, g, nil, x)":          "allowlist.Markdown",
	`new(sink.Mail).Send(ctx, g, x, "", param.Page{})`:          "allowlist.Addresses",
	`new(sink.Mail).Send(ctx, g, allowlist.Addresses{}, "", x)`: "param.Page",
	"new(sink.Deser).Decode(ctx, g, x, nil)":                    "codec.Doc",
	"new(sink.Eval).Eval(ctx, g, x, nil)":                       "codec.Expr",
	"new(sink.Tool[A, int]).Call(ctx, g, x)":                    "schema.Valid[A]",
	"new(sink.Tool[A, int]).CallUsing(ctx, g, x)":               "schema.Valid[A]",
}

var loaded = sync.OnceValues(func() ([]*gopackages.Package, error) {
	return gopackages.Load(&gopackages.Config{Mode: gopackages.NeedName | gopackages.NeedTypes}, "./allowlist", "./capability/...", "./codec", "./param", "./schema", "./sink")
})

func load(t *testing.T, name string) *types.Scope {
	t.Helper()
	all, err := loaded()
	require.NoError(t, err)
	return all[slices.IndexFunc(all, func(p *gopackages.Package) bool { return p.PkgPath == module+name })].Types.Scope()
}

// program has a statement in another package, where x has the given type.
func program(typeOfX, statement string) string {
	src := `package user; import "context";`
	for _, name := range packages {
		src += fmt.Sprintf("import %q;", module+name)
	}
	// A and B have the same fields, and so convert to each other.
	return src + fmt.Sprintf("type A struct{}; type B struct{}; func _(ctx context.Context, g capability.Grant, x %s) { %s }", typeOfX, statement)
}

func isProof(t types.Type) bool { return types.NewMethodSet(t).Lookup(nil, "Policy") != nil }

// proofs finds every type that names the policy that issued it.
func proofs(t *testing.T) (names []string) {
	for _, pkg := range packages {
		scope := load(t, pkg)
		for _, name := range scope.Names() {
			named, ok := scope.Lookup(name).Type().(*types.Named)
			switch {
			case !ok || !token.IsExported(name) || !isProof(named):
			case named.TypeParams() != nil:
				names = append(names, path.Base(pkg)+"."+name+"[A]", path.Base(pkg)+"."+name+"[B]")
			default:
				names = append(names, path.Base(pkg)+"."+name)
			}
		}
	}
	return names
}

func TestOnlyTheMatchingProofCompiles(t *testing.T) {
	candidates := append(proofs(t), "string", "[]byte")
	for call, want := range parameters {
		require.Contains(t, candidates, want)
		for _, given := range candidates {
			if given == want {
				sinktest.Compiles(t, program(given, call))
			} else {
				sinktest.DoesNotCompile(t, program(given, call), " as "+want+" value in argument")
			}
		}
	}
	t.Logf("%d parameters × %d types", len(parameters), len(candidates))
}

func TestTheMatrixHasEverySinkParameter(t *testing.T) {
	found, scope := 0, load(t, "sink")
	for _, name := range scope.Names() {
		for method := range types.NewMethodSet(types.NewPointer(scope.Lookup(name).Type())).Methods() {
			for p := range method.Type().(*types.Signature).Params().Variables() {
				if token.IsExported(name) && method.Obj().Exported() && isProof(p.Type()) {
					found++
				}
			}
		}
	}
	assert.Len(t, parameters, found)
}

func TestNothingConvertsToAProof(t *testing.T) {
	all := proofs(t)
	for _, to := range all {
		for _, from := range append(slices.Clone(all), "string", "[]byte", "struct{}", "capability.Grant") {
			if source := program(from, "_ = "+to+"(x)"); from == to {
				sinktest.Compiles(t, source)
			} else {
				sinktest.DoesNotCompile(t, source, "cannot convert")
			}
		}
	}
}

func TestStructureMustBeAConstant(t *testing.T) {
	for _, call := range []string{
		"param.MustSQL(%s)", "param.MustCommand(%s)", "param.MustTemplate(%s)", "param.MustTextTemplate(%s)",
		`param.MustEndpoint("GET", %s)`, `param.MustEndpoint(%s, "/")`, `param.WithHeader(%s, x)`,
	} {
		sinktest.Compiles(t, program("string", fmt.Sprintf(call, `"a" + "b"`)))
		sinktest.DoesNotCompile(t, program("string", fmt.Sprintf(call, `"a" + x`)), "as param.constant value")
	}
}
