package settings

import (
	"strings"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/data"
)

// This file reads the servers whose tools are the gateway's own.

// Files offers the files of a directory.
type Files struct {
	Dir        allowlist.Dir
	IsReadOnly bool
}

// A Workspace offers a private copy of a directory, with a shell.
type Workspace struct {
	Dir     allowlist.Dir
	HasGit  bool
	Network *allowlist.Hosts // or nil
}

// Fetch offers the pages of some hosts.
type Fetch struct{ Hosts allowlist.Hosts }

// A Database offers queries on some tables.
type Database struct {
	Dialect string // postgres, mysql or sqlite
	Source  string // a connection string, or the path of SQLite's file
	Tables  []string
	Hidden  []string
}

func (r *reader) files(written *data.Value) *Files {
	if written.Kind != data.Object {
		return &Files{Dir: r.dir(written, written)}
	}
	r.Object(written, "root! allow deny read_only")
	return &Files{Dir: r.dir(written, written.Get("root")), IsReadOnly: r.isTrue(written.Get("read_only"))}
}

func (r *reader) workspace(written *data.Value) *Workspace {
	if written.Kind != data.Object {
		return &Workspace{Dir: r.dir(written, written)}
	}
	r.Object(written, "root! allow deny git network")
	workspace := &Workspace{Dir: r.dir(written, written.Get("root")), HasGit: r.isTrue(written.Get("git"))}
	if network := written.Get("network"); network != nil {
		workspace.Network = new(r.hosts(network))
	}
	return workspace
}

// dir returns the policy for a root, which always denies the gateway's private paths.
func (r *reader) dir(entry, root *data.Value) allowlist.Dir {
	path := r.directory(root)
	if r.Err != nil || r.unset != nil {
		return allowlist.Dir{}
	}
	private, err := denyGlobs(path, r.privatePaths)
	if err != nil {
		r.Fail(root, "%v", err)
	}
	r.denied = private
	opts := []allowlist.DirOption{allowlist.WithDeny(private...), allowlist.WithDeny(r.Values(entry.Get("deny"))...)}
	if allowed := r.Values(entry.Get("allow")); allowed != nil {
		opts = append(opts, allowlist.WithAllow(allowed...))
	}
	dir, err := allowlist.NewDir(path, opts...)
	r.failIf(entry, err)
	return dir
}

func (r *reader) hosts(list *data.Value) allowlist.Hosts {
	hosts, err := allowlist.NewHosts(r.Values(list)...)
	r.failIf(list, err)
	return hosts
}

// failIf records a policy's error, less the name of its package.
func (r *reader) failIf(at *data.Value, err error) {
	if err != nil {
		r.Fail(at, "%s", strings.TrimPrefix(err.Error(), "allowlist: "))
	}
}

// database takes its dialect from the key that it stands under.
func (r *reader) database(written *data.Value) *Database {
	database := &Database{Dialect: written.Key}
	if database.Dialect == "sqlite" {
		r.Object(written, "file! tables! hidden")
		database.Source = r.hostPath(written.Get("file"))
	} else {
		r.Object(written, "env! tables! hidden")
		database.Source = r.lookUp(written, r.text(written.Get("env")))
	}
	database.Hidden = r.Values(written.Get("hidden"))

	// To a dialect no name means every table, which the file must ask for.
	tables := r.Values(written.Get("tables"))
	if len(tables) != 1 || tables[0] != "*" {
		database.Tables = tables
	}
	return database
}

// noteDatabaseFiles makes SQLite's files private, since a file tool would show their hidden columns.
func (r *reader) noteDatabaseFiles(entries []data.Value) {
	for _, entry := range entries {
		database := entry.Get("sqlite")
		if database == nil || database.Get("file") == nil {
			continue
		}
		file := r.hostPath(database.Get("file"))
		r.privatePaths = append(r.privatePaths, file, file+"-wal", file+"-shm", file+"-journal")
	}
	_ = r.takeUnset() // the server's own entry reports it
}
