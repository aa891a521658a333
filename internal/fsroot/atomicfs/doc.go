// Package atomicfs makes the system calls that write, rename and remove a file, so that a crash
// or a race loses nothing. It works in directories that package fsroot has checked and opened,
// and applies no rule on names itself.
//
// Start with [Write.Do]. The files access_*.go give a new file the owner, ACL and attributes of
// the one that it replaces.
package atomicfs
