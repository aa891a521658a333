// Package wellknown lists the file names that every allowlist.Dir guards by default.
//
// credentials.go has those that cannot be read, and backups.go finds the backups of them.
// autorun.go has those that can be read but not changed.
//
// Its functions take folded names: in lower case, and in the one spelling that package fsroot
// gives to names that some file system takes as the same.
package wellknown
