// Package proc runs programs for the Shell and Code sinks: it connects their pipes, captures
// their output, and ends them with the call. It never starts a shell.
//
// A [Runner] decides how a program starts: [NewPlain] with the rights of this process,
// [NewJailed] confined to a scratch directory, and [Workspace.NewRunner] confined to a lasting
// copy of a project. All else is the same for every Runner.
//
//	runner.go            the Runner interface; start here
//	run.go               Run, which takes one job from start to end
//	pipe.go, capture.go  the programs of one pipe, and what they write
//	plain.go, jailed.go  the first two Runners
//	workspace*.go        the third, and a script that runs in it
//	script.go            a script with its input and output files, always in a jail
//	probe.go             the trial run at start-up
//
// Packages lifeline and scratch keep processes and directories from outlasting a host that is killed.
package proc
