// Package jail starts processes confined by Landlock, seccomp and resource limits. A jail needs no
// namespace and no helper program; a workspace has namespaces too, where it can. Package sandbox documents what that gives, and docs/jail.md how.
//
// Start reading at launch.spawn in start.go, which lists the steps of confinement in order.
//
//	spec.go, cell.go           what a jail allows; the scratch directory and user of one call
//	start.go, confine.go       the steps by which a new process confines itself
//	spawn.go                   making those steps between vfork and exec
//	landlock.go                which paths a program may read and change
//	syscalls.go, bpf.go        which system calls it may make, and the seccomp filter for them
//	supervisor.go, change*.go  chmod, chown and utimes, which this process makes on its behalf
//	limits.go                  the kernel's limits on each process
//	watch.go, procfs.go        the limits on all of a program's processes together
//	process.go                 waiting and killing
//
// For a workspace, go on with:
//
//	workspace*.go, room_linux.go   what its calls share, and their confinement
//	survey_linux.go                what its programs get of the host, with packages view and toolchain
//	isolate_linux.go               entering the namespaces that package bubblewrap has made
//	syscalls_isolated_linux.go     the system calls that those make safe
//	disk_linux.go                  the limit on its size
package jail
