// Package gitrepo reads the original's git repository for package workspace.
package gitrepo
