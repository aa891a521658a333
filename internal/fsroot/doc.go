// Package fsroot is the engine behind allowlist.Dir and sink.Files. It keeps a model's file
// names inside one directory, against path traversal and symlink attacks.
//
// A file is reached in two steps, with any amount of time between them:
//
//  1. [Root.Check] resolves a name one part at a time, and holds each part to the root's rules.
//     The result is a [Path]: where the name led, written with no symlink in it.
//  2. A method such as [Path.ReadFile] opens that place and follows no symlink on the way. If
//     one has appeared since the check, it refuses.
//
// Nothing here checks a grant. sink.Files does so before it takes the second step.
//
// To follow a read, start with resolve.go, and then read.go and open.go.
//
//	root.go, path.go     the two types
//	resolve.go           the check of a name
//	rules.go             what is allowed, denied and read-only; it uses glob.go, hardlinks.go
//	                     and the default names in package wellknown
//	repository.go        what would make git run a program from a directory of any name
//	contains.go          whether a name is inside the root, for a gate's rules
//	open.go              opening without following symlinks
//	read.go, fsfile.go   reading
//	list.go              listing directories, for sink.Files and for command lines
//	write.go, rename.go  what may be changed; package atomicfs makes the system calls
//	tree.go              what package workspace needs to judge and walk whole trees
//	edit.go, lock.go     changing a file's content while no other write does
//	standins.go          content that would destroy what the model did not see
//
// Refusals are written for the model, and say "folder" and "link".
package fsroot
