// Package mysqltest gives tests a real MariaDB and a real MySQL 8. Each is a throwaway server that
// starts when it is first used, listens only on a socket of its own, and ends with the test binary.
//
// It runs the programs that SINKSAFE_MARIADBD and SINKSAFE_MYSQLD name, or else finds them on the PATH.
package mysqltest

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// A Server is shared by the tests of a package.
type Server struct {
	Name                string // "mariadb" or "mysql", as in the corpora
	LowerCaseTableNames bool

	socket func() (string, error)
}

// The servers. The first two tell tables apart by case, as is the default on Linux.
var (
	MariaDB          = newServer(mariaDB, false)
	MySQL            = newServer(mySQL, false)
	LowerCaseMariaDB = newServer(mariaDB, true)
	LowerCaseMySQL   = newServer(mySQL, true)
)

func newServer(p product, lowerCase bool) *Server {
	socket := sync.OnceValues(func() (string, error) { return p.start(lowerCase) })
	return &Server{Name: p.name, LowerCaseTableNames: lowerCase, socket: socket}
}

// Each runs a subtest on MariaDB and one on MySQL.
func Each(t *testing.T, test func(*testing.T, *Server)) { runOn(t, test, MariaDB, MySQL) }

// EachLowerCase is like [Each], with lower_case_table_names=1. The corpora need that.
func EachLowerCase(t *testing.T, test func(*testing.T, *Server)) {
	runOn(t, test, LowerCaseMariaDB, LowerCaseMySQL)
}

func runOn(t *testing.T, test func(*testing.T, *Server), servers ...*Server) {
	for _, server := range servers {
		t.Run(server.Name, func(t *testing.T) { test(t, server) })
	}
}

// IsMariaDB reports whether s is MariaDB, and not MySQL.
func (s *Server) IsMariaDB() bool { return s.Name == mariaDB.name }

// A Database is dropped with its users when the test ends.
type Database struct {
	*sql.DB // as root, with multiStatements
	Name    string
	Config  *mysql.Config // as root, with the driver's defaults
}

// New makes a database and runs the script in it.
func (s *Server) New(t testing.TB, script string) *Database {
	t.Helper()
	return s.newNamed(t, newName(), script)
}

func (s *Server) newNamed(t testing.TB, name, script string) *Database {
	t.Helper()
	socket, err := s.socket()
	if err != nil {
		testenv.Missing(t, "no %s: %v", s.Name, err)
	}
	config := rootConfig(socket)
	admin := Open(t, config)

	Exec(t, admin, "CREATE DATABASE "+name)
	t.Cleanup(func() { Exec(t, admin, "DROP DATABASE IF EXISTS "+name) })
	d := &Database{Name: name, Config: config.Clone()}
	d.Config.DBName = name

	scripted := d.Config.Clone()
	scripted.MultiStatements = true
	if script != "" {
		loader := Open(t, scripted) // apart, since a script can change its session's settings
		Exec(t, loader, script)
		require.NoError(t, loader.Close())
	}
	d.DB = Open(t, scripted)
	return d
}

// Corpus makes one of the databases that the corpora's queries read. It has their name for it,
// so two tests cannot have it at once.
func (s *Server) Corpus(t testing.TB, name string) *Database {
	t.Helper()
	return s.newNamed(t, name, testenv.CorpusText(t, "sql/mysql/"+name+".sql"))
}

// User makes a user with no privileges, and a pool that logs in as it. The pool can connect
// once the user has been granted something in the database.
func (d *Database) User(t testing.TB) (name string, pool *sql.DB) {
	t.Helper()
	config := d.Login(t)
	return config.User, Open(t, config)
}

// Login makes a user with no privileges, at any host, and returns how to log in as it.
func (d *Database) Login(t testing.TB) *mysql.Config {
	t.Helper()
	config := d.Config.Clone()
	config.User = newName()
	config.Passwd = rand.Text()
	Exec(t, d.DB, fmt.Sprintf("CREATE USER %s IDENTIFIED BY '%s'", config.User, config.Passwd))
	t.Cleanup(func() { Exec(t, d.DB, "DROP USER "+config.User) })
	return config
}

// Exec runs statements that must succeed.
func Exec(t testing.TB, db *sql.DB, script string) {
	t.Helper()
	_, err := db.Exec(script)
	require.NoError(t, err)
}

// Open returns a pool that is closed when the test ends.
func Open(t testing.TB, config *mysql.Config) *sql.DB {
	t.Helper()
	connector, err := mysql.NewConnector(config)
	require.NoError(t, err)
	db := sql.OpenDB(connector)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func rootConfig(socket string) *mysql.Config {
	config := mysql.NewConfig()
	config.Net = "unix"
	config.Addr = socket
	config.User = "root"
	config.Logger = &mysql.NopLogger{}
	return config
}

func newName() string { return "sinksafe_" + strings.ToLower(rand.Text()[:12]) }
