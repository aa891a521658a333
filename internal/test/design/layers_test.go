package design

import (
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/go/packages"
)

const module = "github.com/sinksafe/sinksafe"

var loadModule = sync.OnceValues(func() ([]*packages.Package, error) {
	config := &packages.Config{Dir: root, Mode: packages.NeedName | packages.NeedImports | packages.NeedTypes}
	return packages.Load(config, "./...")
})

func modulePackages(t *testing.T) []*packages.Package {
	t.Helper()
	loaded, err := loadModule()
	require.NoError(t, err)
	require.NotEmpty(t, loaded)
	for _, pkg := range loaded {
		require.Empty(t, pkg.Errors, pkg.PkgPath)
	}
	return loaded
}

// directoryOf returns where a package is within the module, which is "" for the root package.
func directoryOf(importPath string) (directory string, inModule bool) {
	rest, inModule := strings.CutPrefix(importPath+"/", module+"/")
	return strings.TrimSuffix(rest, "/"), inModule
}

func isInternal(directory string) bool {
	return slices.Contains(strings.Split(directory, "/"), "internal")
}

// layers has the directories from the bottom up. A package imports only from its own layer and
// those below.
var layers = [][]string{
	{""},
	{"internal"},
	{"schema", "allowlist", "param", "codec", "capability"},
	{"sink", "screen"},
	{"gate"},
	{"sink/sinktest", "sinkvet", "cmd", "examples"},
	{"internal/test"},
}

// layerOf returns that of the directory or of its nearest parent that is listed, or else -1.
func layerOf(directory string) int {
	layer := slices.IndexFunc(layers, func(listed []string) bool { return slices.Contains(listed, directory) })
	if layer >= 0 || !strings.Contains(directory, "/") {
		return layer
	}
	return layerOf(path.Dir(directory))
}

func mayImport(importer, imported string) bool {
	if strings.HasPrefix(importer, "examples/") && isInternal(imported) {
		return false // a user could not copy that example out
	}
	return layerOf(imported) >= 0 && layerOf(imported) <= layerOf(importer)
}

func TestImportsRunOneWay(t *testing.T) {
	for _, pkg := range modulePackages(t) {
		importer, _ := directoryOf(pkg.PkgPath)
		assert.GreaterOrEqual(t, layerOf(importer), 0, "%s has no layer", importer)
		for importPath := range pkg.Imports {
			imported, inModule := directoryOf(importPath)
			if inModule {
				assert.True(t, mayImport(importer, imported), "%s imports %s", pkg.PkgPath, importPath)
				continue
			}
			host, _, _ := strings.Cut(importPath, "/")
			isStandard := !strings.Contains(host, ".")
			assert.True(t, importer != "" || isStandard, "the root package imports %s", importPath)
		}
	}
}

// A program chooses its own driver, and database/sql panics if two register one name.
func TestTheMySQLDialectImportsNoDriver(t *testing.T) {
	config := &packages.Config{Dir: root, Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps}
	loaded, err := packages.Load(config, "./allowlist/mysql")
	require.NoError(t, err)
	var linked []string
	for pkg := range packages.Postorder(loaded) {
		linked = append(linked, pkg.PkgPath)
	}
	assert.Contains(t, linked, "github.com/pingcap/tidb/pkg/parser")
	assert.NotContains(t, linked, "github.com/go-sql-driver/mysql")
}

func TestAnImportAgainstTheLayersIsNoticed(t *testing.T) {
	for _, test := range []struct {
		name, importer, imported string
		allowed                  bool
	}{
		{"the gate uses a sink", "gate", "sink", true},
		{"a policy uses an engine", "allowlist", "internal/fsroot", true},
		{"an engine uses the root", "internal/fsroot", "", true},
		{"a dialect uses its class", "allowlist/pgsql", "allowlist", true},
		{"a dialect uses what dialects share", "allowlist/mysql/internal/engine", "allowlist/internal/dialect", true},
		{"a test's helper uses the gate", "internal/test/gatetest", "gate", true},
		{"the root uses an engine", "", "internal/refuse", false},
		{"an engine uses a policy", "internal/fsroot", "allowlist", false},
		{"a policy uses a sink", "param", "sink", false},
		{"a sink uses the gate", "sink/smtp", "gate", false},
		{"the product uses a test's helper", "cmd/sinkvet", "internal/test/testenv", false},
		{"an example uses an engine", "examples/chat", "internal/must", false},
		{"a directory without a layer", "gate", "misc", false},
	} {
		t.Run(test.name, func(t *testing.T) {
			assert.Equal(t, test.allowed, mayImport(test.importer, test.imported))
		})
	}
}
