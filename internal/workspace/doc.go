// Package workspace is the engine behind sandbox.Workspace. It copies what an [fsroot.Root]
// accepts into a private directory.
//
// Start with [New], in workspace.go.
package workspace
