// Package bubblewrap has bwrap(1) build the namespaces of a workspace: a file system that holds
// only what a [Layout] names, and a network of nothing but loopback.
//
// Bubblewrap runs once, and ends. Descriptors then keep the namespaces in being, and package jail
// starts each program in them. So a workspace that is idle has no process, and a program does not
// wait for its mounts. Start reading at [Build].
package bubblewrap
