//go:build !race

package whole

import (
	"compress/gzip"
	"database/sql"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	_ "github.com/ncruces/go-sqlite3/driver"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/allowlist/mysql"
	"github.com/sinksafe/sinksafe/allowlist/pgsql"
	"github.com/sinksafe/sinksafe/allowlist/sqlite"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/sqltest"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/param"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// crowd makes a folder of n files, as links to a few since that is quick.
func crowd(t *testing.T, folder string, n int, name func(i int) string) {
	require.NoError(t, os.MkdirAll(folder, 0o700))
	var original string
	for i := range n {
		if next := filepath.Join(folder, name(i)); i%1000 == 0 {
			original = next
			require.NoError(t, os.WriteFile(next, nil, 0o600))
		} else {
			require.NoError(t, os.Link(original, next))
		}
	}
}

func fileProbes() map[string]probe {
	files, crowded, made := sink.NewFiles(), "", 0
	in := func(top, name string) (capability.Grant, allowlist.Path) {
		dir := allowlist.MustDir(top)
		return capability.New(files.AllowRead(dir), files.AllowWrite(dir)), must.Get(dir.Check(name))
	}
	check := func(t *testing.T, name string) error { return errOf(allowlist.MustDir(t.TempDir()).Check(name)) }
	return map[string]probe{
		"A file's name":      func(t *testing.T, n int) error { return check(t, pad("a", "/", "b", n)) },
		"A part of the name": func(t *testing.T, n int) error { return check(t, pad("", "a", "", n)) },
		"Levels in the name": func(t *testing.T, n int) error { return check(t, strings.Repeat("a/", n)) },
		"Links on the way": func(t *testing.T, n int) error {
			tree := map[string]string{strconv.Itoa(n): "the end"}
			for i := range n {
				tree[strconv.Itoa(i)] = fmt.Sprint("-> ", i+1)
			}
			return errOf(allowlist.MustDir(testenv.Tree(t, tree)).Check("0"))
		},
		"Parts of the name and of those links": func(t *testing.T, n int) error {
			const partsOfLink = 201 // its own name too
			top := testenv.Tree(t, map[string]string{"d/a": "", "l": "-> " + strings.Repeat("d/../", 99) + "d/.."})
			rest := n % partsOfLink
			name := strings.Repeat("l/", n/partsOfLink) + strings.Repeat("d/../", rest/2) + strings.Repeat("d", rest%2)
			return errOf(allowlist.MustDir(top).Check(name))
		},
		"One read of a file": func(t *testing.T, n int) error {
			top := testenv.Tree(t, map[string]string{"a": ""})
			require.NoError(t, os.Truncate(filepath.Join(top, "a"), int64(n)))
			grant, path := in(top, "a")
			return errOf(files.ReadFile(t.Context(), grant, path))
		},
		"One write of a file": func(t *testing.T, n int) error {
			grant, path := in(t.TempDir(), "a")
			return files.WriteFile(t.Context(), grant, path, make([]byte, n))
		},
		"Entries in a listing": func(t *testing.T, n int) error {
			if crowded == "" {
				crowded = t.TempDir()
			}
			n = min(n, testenv.Rounds(110_000)) // a million takes long to make
			crowd(t, crowded, n-made, func(i int) string { return strconv.Itoa(made + i) })
			made = n
			grant, path := in(crowded, ".")
			return errOf(files.ReadDir(t.Context(), grant, path))
		},
	}
}

func httpProbes() map[string]probe {
	get := func(t *testing.T, handler http.HandlerFunc) error {
		server := httptest.NewServer(handler)
		defer server.Close()
		web, hosts := sink.NewHTTP(), allowlist.MustHosts(server.URL)
		resp, err := web.Get(t.Context(), capability.New(web.AllowGet(hosts)), must.Get(hosts.Check(server.URL)))
		if err != nil {
			return err
		}
		defer resp.Body.Close()
		return errOf(io.ReadAll(resp.Body))
	}
	return map[string]probe{
		"A URL": func(_ *testing.T, n int) error {
			return errOf(allowlist.MustHosts("https://a.example").Check(pad("https://a.example/", "a/", "", n)))
		},
		"Redirects": func(t *testing.T, n int) error {
			return get(t, func(w http.ResponseWriter, r *http.Request) {
				if len(r.URL.RawQuery) < n {
					http.Redirect(w, r, "/?a"+r.URL.RawQuery, http.StatusFound)
				}
			})
		},
		"An endpoint's body": func(_ *testing.T, n int) error {
			return errOf(param.MustEndpoint("POST", "https://a.example/").BindJSON(strings.Repeat("a", n-2)))
		},
		"A response's headers": func(t *testing.T, n int) error {
			err := get(t, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("X-A", strings.Repeat("a", n)) })
			return overIf(err != nil && strings.Contains(err.Error(), "headers exceeded"), err)
		},
		"A response's body": func(t *testing.T, n int) error {
			return get(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Encoding", "gzip")
				z := must.Get(gzip.NewWriterLevel(w, gzip.BestSpeed))
				_, _ = io.CopyN(z, zeros{}, int64(n))
				_ = z.Close()
			})
		},
	}
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) { clear(p); return len(p), nil }

func sqlProbes() map[string]probe {
	postgres, lite := allowlist.MustTables(pgsql.Dialect(), sqltest.Tables()), allowlist.MustTables(sqlite.Dialect(), sqltest.Tables())
	my := allowlist.MustTables(mysql.Dialect(), sqltest.Tables())
	both := func(t *testing.T, query string) error {
		err := errOf(postgres.Check(query))
		assert.Equal(t, err == nil, errOf(lite.Check(query)) == nil)
		return err
	}
	rows := func(t *testing.T, n int, value string) error {
		pool := must.Get(sql.Open("sqlite3", ":memory:"))
		defer pool.Close()
		result, err := sqltest.Select(t, pool, lite, fmt.Sprintf("WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n+1 FROM r WHERE n < %d) SELECT %s FROM r", n, value))
		return overIf(result.Truncated, err)
	}
	search := func(function string) probe { // of a mebibyte of text, for a pattern that it settles at once
		return func(t *testing.T, n int) error {
			pool := must.Get(sql.Open("sqlite3", ":memory:"))
			defer pool.Close()
			call := fmt.Sprintf(function, "printf('%.*c', 1 << 20, 'a')", fmt.Sprintf("printf('%%.*c', %d, 'b')", (n+1<<20-1)>>20))
			return errOf(sqltest.Select(t, pool, lite, "SELECT length("+call+")"))
		}
	}
	in := param.MustSQL("SELECT 1 WHERE 1 IN (?)")
	return map[string]probe{
		"Nodes in a plan on Postgres": func(_ *testing.T, n int) error {
			return errOf(postgres.Check("SELECT coalesce(1" + strings.Repeat(",1", 998) + ") IN (1" + strings.Repeat(",1", n/1000) + ")"))
		},
		"Nodes in a plan on MySQL": func(_ *testing.T, n int) error {
			uses := "SELECT coalesce(a" + strings.Repeat(",a", n/1000) + ") FROM (SELECT coalesce(1" + strings.Repeat(",1", 997) + ") a) d"
			return errOf(allowlist.MustTables(mysql.Dialect(), sqltest.Tables()).Check(uses))
		},
		"A query with its stars written out": func(t *testing.T, n int) error {
			const bytesEach = 60 // of a column, with what stands around it
			table := allowlist.Table{Name: "t", Hidden: []string{"secret"}}
			for i := range 10 {
				table.Columns = append(table.Columns, fmt.Sprintf("c%053d", i))
			}
			query := "SELECT * FROM t" + strings.Repeat(" UNION ALL SELECT * FROM t", n/bytesEach/10-1)
			onPostgres := errOf(allowlist.MustTables(pgsql.Dialect(), []allowlist.Table{table}).Check(query))
			onMySQL := errOf(allowlist.MustTables(mysql.Dialect(), []allowlist.Table{table}).Check(query))
			assert.Equal(t, sinksafe.Code(onPostgres), sinksafe.Code(onMySQL))
			return onPostgres
		},
		"A pattern for `LIKE` on SQLite": func(t *testing.T, n int) error {
			return overIfSaid("pattern too complex", rows(t, 1, "'a' LIKE '"+pad("", "a%", "", n)+"'"))
		},
		"Lists of columns": func(_ *testing.T, n int) error {
			const stars = 1024
			table := allowlist.Table{Name: "t", Columns: []string{strings.Repeat("c", (n+stars-1)/stars)}, Hidden: []string{"secret"}}
			query := "SELECT 1" + strings.Repeat(", (SELECT * FROM t) a", stars)
			return errOf(allowlist.MustTables(sqlite.Dialect(), []allowlist.Table{table}).Check(query))
		},
		"Text times pattern in `LIKE` or `GLOB`":       search("%s LIKE %s"),
		"Text times characters in `trim` or `unhex`":   search("trim(%s, %s)"),
		"Text times substring in `instr` or `replace`": search("instr(%s, %s)"),

		"A statement's values":          func(_ *testing.T, n int) error { return errOf(in.Bind(make([]byte, n))) },
		"Values in a list":              func(_ *testing.T, n int) error { return errOf(in.Bind(make([]int, n))) },
		"A model's query":               func(t *testing.T, n int) error { return both(t, pad("SELECT '", "a", "'", n)) },
		"Levels in a query on Postgres": func(_ *testing.T, n int) error { return errOf(postgres.Check("SELECT 1" + strings.Repeat("+1", n))) },
		"Levels in a query on MySQL":    func(_ *testing.T, n int) error { return errOf(my.Check("SELECT 1" + strings.Repeat("+1", n))) },
		"Levels in a query on SQLite":   func(_ *testing.T, n int) error { return errOf(lite.Check("SELECT 1" + strings.Repeat("+1", n))) },
		"Operator characters in a row": func(_ *testing.T, n int) error {
			return errOf(postgres.Check(pad("SELECT 1", " ", "", 2000) + strings.Repeat("-", n)))
		},
		"Rows in a result":   func(t *testing.T, n int) error { return rows(t, n, "n") },
		"Values in a result": func(t *testing.T, n int) error { return rows(t, (n+1023)/1024, "'"+strings.Repeat("a", 1024)+"'") },
	}
}

func programProbes() map[string]probe {
	check := func(top, line string) error {
		return errOf(allowlist.MustCommands(allowlist.MustDir(top), allowlist.ReadOnlyPrograms()).Check(line))
	}
	// Each of the links leads to the same thousand files.
	thousands := func(t *testing.T, links int, name func(int) string) string {
		tree := map[string]string{}
		for i := range links {
			tree[fmt.Sprintf("l%04d", i)] = "-> files"
		}
		top := testenv.Tree(t, tree)
		crowd(t, filepath.Join(top, "files"), 1000, name)
		return top
	}
	write := func(t *testing.T, n int) (sink.Output, error) {
		shell, head := sink.NewShell(), param.MustCommand("head -c {} /dev/zero", schema.MustPattern(`\d+`))
		return shell.Run(t.Context(), capability.New(shell.AllowRun(head)), must.Get(head.Bind(strconv.Itoa(n))))
	}
	return map[string]probe{
		"A command's argument": func(_ *testing.T, n int) error {
			return errOf(param.MustCommand("echo {}", schema.MustPattern("a*")).Bind(pad("", "a", "", n)))
		},
		"A model's command line":    func(t *testing.T, n int) error { return check(t.TempDir(), pad("echo", " a", "", n)) },
		"A script for `sed`":        func(t *testing.T, n int) error { return check(t.TempDir(), "echo | sed '"+pad("p", ";", "", n)+"'") },
		"Open brackets in the line": func(t *testing.T, n int) error { return check(t.TempDir(), "echo '"+nest("(", "", ")", n)+"'") },
		"Commands in the line":      func(t *testing.T, n int) error { return check(t.TempDir(), "cat"+strings.Repeat("|cat", n-1)) },
		"Directories in which one of them could run": func(t *testing.T, n int) error {
			top := t.TempDir()
			line := ""
			for i := range n - 1 {
				directory := filepath.Join(top, strconv.Itoa(i))
				require.NoError(t, os.Mkdir(directory, 0o700))
				line += "test -e a && cd " + directory + "; "
			}
			commands := allowlist.MustCommands(allowlist.MustDir(top), allowlist.ReadOnlyPrograms(), allowlist.WithMaxCommands(2*n))
			return overIfSaid("more than 8 folders", errOf(commands.Check(line+"ls")))
		},
		"An ignore file that `rg` would read": func(t *testing.T, n int) error {
			if _, err := exec.LookPath("rg"); err != nil {
				testenv.Missing(t, "%v", err)
			}
			top := testenv.Tree(t, map[string]string{"a": "tea", ".ignore": pad("", "*.a*b\n", "", n)})
			shell, commands := sink.NewShell(), allowlist.MustCommands(allowlist.MustDir(top), allowlist.ReadOnlyPrograms())
			return errOf(shell.RunPipeline(t.Context(), capability.New(shell.AllowRunPipeline(commands)), must.Get(commands.Check("rg tea ."))))
		},
		"Entries that its globs and directories cover": func(t *testing.T, n int) error {
			return check(thousands(t, n/1000, strconv.Itoa), "echo l*/absent*")
		},
		"The arguments of one program": func(t *testing.T, n int) error {
			return check(thousands(t, n/100_000, func(i int) string { return fmt.Sprintf("%085d", i) }), "echo l*/*") // each costs 100 bytes
		},
		"A script": func(t *testing.T, n int) error {
			bash, err := sandbox.NewInterpreter("bash")
			if err != nil {
				testenv.Missing(t, "%v", err)
			}
			return errOf(bash.Check(pad("", "#", "", n)))
		},
		"Each stream of output": func(t *testing.T, n int) error {
			out, err := write(t, n)
			return overIf(out.Truncated, err)
		},
		"Further output": func(t *testing.T, n int) error { return errOf(write(t, n)) },
	}
}
