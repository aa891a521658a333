// Package sandbox confines the code that a model writes.
//
//	python, err := sandbox.NewInterpreter("python3")
//	code := sink.NewCode()
//	grant := capability.New(code.AllowRun(python))
//
//	script, err := python.Check(args.Source)
//	out, err := code.Run(ctx, grant, script)
//
// Confined, a program has a fresh scratch directory and can change nothing outside it.
// It can read only the system's programs and libraries and its own installation. It has
// no network, none of this process's environment or descriptors, and no reach into
// other processes. Nothing that it starts outlives the call, or this process.
//
// A coding agent needs more: a [Workspace] is a private copy of its project, in which an
// interpreter that has [WithWorkspace] runs any build, call after call. See docs/workspace.md.
//
// Both take Linux 6.2 or later with Landlock, on amd64 or arm64, and works as root
// or as an ordinary user. Anywhere else the constructors fail and say why; nothing
// ever runs unconfined. The kernel is still shared, and docs/jail.md lists what the
// jail does not stop.
package sandbox
