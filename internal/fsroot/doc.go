// Package fsroot is the engine behind allowlist.Dir and sink.Files: which names are
// guarded by default, and how a file is replaced or renamed without a loss.
//
// Wherever it takes names to judge, they are folded: in lower case, and in the one
// spelling that allowlist gives to names that some file system takes as the same.
package fsroot
