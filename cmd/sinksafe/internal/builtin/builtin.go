// Package builtin makes the gateway's own tools, which need no upstream, from package toolkit.
package builtin

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"

	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/toolkit"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/sink"
)

// A Set is the tools of one server.
type Set struct {
	Tools []gate.Tool
	close func() error // or nil
}

// Close releases the database or removes the workspace, if there is one.
func (s Set) Close() error {
	if s.close == nil {
		return nil
	}
	return s.close()
}

// Open returns the tools of a server that is no upstream. For a workspace or a database that may take long.
func Open(ctx context.Context, server settings.Server, logger *slog.Logger) (Set, error) {
	if server.Unset != nil {
		return Set{}, server.Unset
	}
	opts := []toolkit.Option{toolkit.WithPrefix(server.Prefix())}
	if server.Timeout > 0 {
		opts = append(opts, toolkit.WithSinkOptions(sink.WithTimeout(server.Timeout)))
	}

	switch {
	case server.Files != nil:
		if server.Files.IsReadOnly {
			opts = append(opts, toolkit.WithReadOnlyFiles())
		}
		return Set{Tools: toolkit.Files(server.Files.Dir, opts...)}, nil
	case server.Fetch != nil:
		return Set{Tools: toolkit.Fetch(server.Fetch.Hosts, opts...)}, nil
	case server.Workspace != nil:
		return openWorkspace(ctx, server.Workspace, opts)
	}
	return openDatabase(ctx, server, opts, logger)
}

func openWorkspace(ctx context.Context, wanted *settings.Workspace, opts []toolkit.Option) (Set, error) {
	var features []sandbox.WorkspaceOption
	if wanted.HasGit {
		features = append(features, sandbox.WithGit())
	}
	if wanted.Network != nil {
		features = append(features, sandbox.WithNetwork(*wanted.Network))
	}
	ws, err := sandbox.NewWorkspace(ctx, wanted.Dir, features...)
	if err != nil {
		return Set{}, err
	}
	bash, err := sandbox.NewInterpreter("bash", sandbox.WithWorkspace(ws))
	if err != nil {
		_ = ws.Close() // the first error says more
		return Set{}, err
	}

	tools := toolkit.Files(ws.Dir(), opts...)
	tools = append(tools, toolkit.Shell(bash, opts...)...)
	tools = append(tools, toolkit.Changes(ws, opts...)...)
	return Set{Tools: tools, close: ws.Close}, nil
}

var anyArguments = schema.MustCompile([]byte(`{"type": "object"}`), schema.WithOpenObjects())

// Placeholders returns tools with the names of a server's, which only say that it is not available.
// With them, a policy is checked against the same names whether or not the server has opened.
func Placeholders(server settings.Server) Set {
	unavailable := fmt.Sprintf("the server %s is not available; try again later", server.Name)
	fail := func(context.Context, json.RawMessage) (string, error) {
		return "", gate.Failf("the call did not run, because %s", unavailable)
	}
	var set Set
	for _, name := range namesOf(server) {
		tool := sink.NewTool(server.Prefix()+name, anyArguments, fail)
		set.Tools = append(set.Tools, gate.Of(tool, "For now, "+unavailable+"."))
	}
	return set
}

func namesOf(server settings.Server) []string {
	reading := []string{"read_file", "list_dir", "glob", "grep"}
	switch {
	case server.Files != nil && server.Files.IsReadOnly:
		return reading
	case server.Files != nil:
		return append(reading, "write_file", "edit_file")
	case server.Workspace != nil:
		return append(reading, "write_file", "edit_file", "run_shell", "list_changes", "apply_changes")
	case server.Fetch != nil:
		return []string{"fetch_url"}
	}
	return []string{"run_query", "describe_tables"}
}
