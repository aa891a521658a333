package sinkvet

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// withoutFacts spares the cases a comment for each function's summary.
type withoutFacts struct{ *testing.T }

func (t withoutFacts) Errorf(format string, args ...any) {
	if message := fmt.Sprintf(format, args...); !strings.Contains(message, "unexpected fact") {
		t.Error(message)
	}
}

func TestFlows(t *testing.T) {
	analysistest.Run(withoutFacts{t}, must.Get(filepath.Abs("..")), Analyzer, "./sinkvet/testdata/flows", "./sinkvet/testdata/unguarded")
}

// declarations returns what a package's source declares: "field", "method" or "func", by name.
func declarations(t *testing.T, dir string) map[string]string {
	found := map[string]string{}
	for _, name := range must.Get(filepath.Glob(dir + "/*.go")) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				if n.Recv == nil {
					found[n.Name.Name] = "func"
				} else {
					owner, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(n.Recv.List[0].Type), "*"), "[")
					found[owner+"."+n.Name.Name] = "method"
				}
				return false
			case *ast.TypeSpec:
				members, kind := new(ast.FieldList), "field"
				if s, ok := n.Type.(*ast.StructType); ok {
					members = s.Fields
				} else if i, ok := n.Type.(*ast.InterfaceType); ok {
					members, kind = i.Methods, "method"
				}
				for _, member := range members.List {
					for _, id := range member.Names {
						found[n.Name.Name+"."+id.Name] = kind
					}
				}
				return false
			}
			return true
		})
	}
	return found
}

// TestEachSource finds each name in the real module, and then tries a stand-in of the same
// path and kind, which builds in no time.
func TestEachSource(t *testing.T) {
	modules := append(strings.Fields(string(must.Get(os.ReadFile("testdata/modules.txt")))), "github.com/modelcontextprotocol/go-sdk")
	files, app, uses := map[string]string{}, "package app\nimport \"os\"\n", ""
	for _, module := range modules {
		download := exec.Command("go", "mod", "download", "-json", module)
		download.Env = append(os.Environ(), "GOPROXY=off", "GOFLAGS=-mod=mod", "GONOSUMDB=*")
		out, err := download.Output()
		if err != nil {
			testenv.Missing(t, "%s is not in the module cache; run go mod download on it", module)
		}
		var m struct{ Path, Dir string }
		require.NoError(t, json.Unmarshal(out, &m))
		for name := range handlers {
			if within, ok := strings.CutPrefix(name, withoutVersion(m.Path)); ok {
				assert.Equal(t, "func", declarations(t, m.Dir+strings.TrimSuffix(within, path.Ext(within)))[path.Ext(within)[1:]], name)
			}
		}
		for _, pkg := range slices.Sorted(maps.Keys(sources)) {
			within, ok := strings.CutPrefix(pkg, withoutVersion(m.Path))
			if !ok {
				continue
			}
			declared, alias, fields, code := declarations(t, m.Dir+within), fmt.Sprint("p", len(files)), map[string]string{}, "package sdk\n"
			for _, name := range sources[pkg] {
				use := "new(" + alias + "." + strings.Replace(name, ".", ").", 1)
				switch owner, member, _ := strings.Cut(name, "."); declared[name] {
				case "field":
					fields[owner] += member + " string;"
				case "method":
					fields[owner] += ""
					code, use = code+fmt.Sprintf("func (%s) %s(*string) string { return \"\" }\n", owner, member), use+"(new(string))"
				case "func":
					code, use = code+fmt.Sprintf("func %s() string { return \"\" }\n", name), alias+"."+name+"()"
				default:
					t.Errorf("%s has no %s", module, name)
					continue
				}
				uses += fmt.Sprintf("os.Remove(%s) // want `from sdk.%s reaches`\n", use, name)
			}
			for owner, members := range fields {
				code += fmt.Sprintf("type %s struct{ %s Other string }\n", owner, members)
				uses += fmt.Sprintf("os.Remove(new(%s.%s).Other)\n", alias, owner)
			}
			files["src/"+m.Path+within+"/sdk.go"] = code
			app += fmt.Sprintf("import %s %q\n", alias, m.Path+within)
		}
	}
	require.Len(t, files, len(sources)-3, "all but this library's own packages")
	files["src/app.example/app/app.go"] = app + "func use() {\n" + uses + "}\n"
	analysistest.Run(withoutFacts{t}, testenv.Tree(t, files), Analyzer, "app.example/app")
}
