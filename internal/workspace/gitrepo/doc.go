// Package gitrepo gives a workspace a git repository of its own, with nothing denied in it.
//
// It runs git on the original, and on the new repository before any agent has seen that. The
// commits that an agent has made are read only through a function that runs git in the jail.
//
// Start with [Build].
//
//	build.go      the steps, and the new repository's config, refs and index
//	source.go     what is asked of the original repository
//	secrets.go    which blobs are denied, under whatever name
//	rewrite.go    the history without them
//	objects.go    reading and writing git's objects
//	commits.go    the agent's commits
//	git.go        running git
package gitrepo
