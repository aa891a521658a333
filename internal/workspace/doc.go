// Package workspace is the engine behind sandbox.Workspace, sandbox.Changes and sink.Files.Apply.
//
// It keeps a base: the State of every name that the original and the copy last had in common. A
// change is a name whose State in the copy differs from that. It is applied only where the original
// is still as the base has it.
//
// The original is the user's, and other programs may change it at any time. The copy is the
// agent's, and all of it is hostile. Nothing here checks a grant.
//
//	workspace.go            the private directory; start here
//	survey.go, copy.go      choosing what to copy, and copying it
//	node.go, stamp.go       the base, and how a file is known to be untouched
//	changes.go              a Set, which these make in turn:
//	  scan.go, ignore.go    what differs in the copy, and may change by its name
//	  review.go             what of that can be applied to the original
//	  symlinks.go           where symlinks would then lead
//	diff.go, summary.go     a Set for a person
//	apply.go                all of a Set or none, by step.go and journal.go under lock.go
//	original.go             looking at the original
//	git.go                  the private repository, which package gitrepo builds
//	patches.go, mail.go     its new commits
//	crew.go, quota.go       walking on several processors, within limits
package workspace
