//go:build linux && (amd64 || arm64)

package jail

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// checkProc makes sure that /proc shows every process of a jail. If it did not, the watch
// would find nothing over a limit.
func checkProc() error {
	self, err := os.Readlink("/proc/self")
	if err != nil {
		return fmt.Errorf("/proc is needed to watch memory and processes: %w", err)
	}
	if self != strconv.Itoa(os.Getpid()) {
		return errors.New("/proc is that of another PID namespace, so memory and processes cannot be watched; mount this one's")
	}
	mounts, err := os.ReadFile("/proc/self/mounts")
	if err != nil {
		return err
	}
	held, err := heldCapabilities()
	if err != nil {
		return err
	}
	groups, err := os.Getgroups()
	if err != nil {
		return err
	}
	groups = append(groups, os.Getegid())
	if !held.has(unix.CAP_SYS_PTRACE) && hidesProcesses(string(mounts), groups) {
		return errors.New("/proc is mounted with hidepid (systemd's ProtectProc), under which a program can hide from the limits on memory and processes; " +
			"mount it without, join the group in its gid option, or grant CAP_SYS_PTRACE")
	}
	return nil
}

// hidesProcesses reports whether /proc hides from these groups a process that they may not
// trace. Any process can become one, by running a file that it may not read.
func hidesProcesses(mounts string, groups []int) bool {
	options := procMountOptions(mounts)
	switch options["hidepid"] {
	case "":
		return false
	case "ptraceable":
		return true
	default:
		exemptGroup, _ := strconv.Atoi(options["gid"]) // without the option it is root's group, 0
		return !slices.Contains(groups, exemptGroup)
	}
}

// procMountOptions returns the options of /proc by name, from the text of /proc/self/mounts.
func procMountOptions(mounts string) map[string]string {
	const (
		mountPointField = 1
		optionsField    = 3
	)
	var list string
	for line := range strings.Lines(mounts) {
		fields := strings.Fields(line)
		if len(fields) > optionsField && fields[mountPointField] == "/proc" {
			list = fields[optionsField] // the last mount covers the others
		}
	}
	options := map[string]string{}
	for option := range strings.SplitSeq(list, ",") {
		name, value, _ := strings.Cut(option, "=")
		options[name] = value
	}
	return options
}

// processTable is shared, so that many jails cost one reading of /proc.
var processTable struct {
	sync.Mutex
	readAt  time.Time
	byGroup map[int][]string
}

// membersOf returns the directories in /proc of a process group, as they were a moment ago.
func membersOf(group int) []string {
	processTable.Lock()
	defer processTable.Unlock()
	if time.Since(processTable.readAt) >= watchEvery/2 {
		processTable.byGroup = pidsByGroup()
		processTable.readAt = time.Now()
	}
	return processTable.byGroup[group]
}

func pidsByGroup() map[int][]string {
	byGroup := map[int][]string{}
	for _, name := range namesIn("/proc") {
		pid, err := strconv.Atoi(name)
		if err != nil {
			continue
		}
		group, _ := unix.Getpgid(pid)
		byGroup[group] = append(byGroup[group], "/proc/"+name)
	}
	return byGroup
}

// namespaceMembersOf returns the directories of the processes in a PID namespace, in the /proc
// that its first process has mounted.
func namespaceMembersOf(first int) []string {
	proc := "/proc/" + strconv.Itoa(first) + "/root/proc/"
	var directories []string
	for _, name := range namesIn(proc) {
		if _, err := strconv.Atoi(name); err == nil {
			directories = append(directories, proc+name)
		}
	}
	return directories
}

// namesIn lists a directory in /proc. It returns nothing for that of a process that has ended.
func namesIn(path string) []string {
	directory, err := os.Open(path) //nolint:gosec // in /proc
	if err != nil {
		return nil
	}
	defer directory.Close()
	names, _ := directory.Readdirnames(0)
	return names
}

// A usage is what one process holds.
type usage struct {
	directory string // in /proc, of a thread that is alive; empty if none is
	threads   int64
	memory    int64 // in bytes
}

func usageOf(directory string) usage {
	first := readUsage(directory)
	if first.directory != "" || first.threads <= 1 {
		return first
	}
	// The first thread has ended, and shows neither memory nor descriptors.
	tasks := directory + "/task/"
	for _, tid := range namesIn(tasks) {
		other := readUsage(tasks + tid)
		if other.directory != "" {
			return other
		}
	}
	return first
}

func readUsage(directory string) usage {
	const kibibyte = 1024
	var u usage
	status, _ := os.ReadFile(directory + "/status") //nolint:gosec // in /proc; it may have ended
	for line := range strings.Lines(string(status)) {
		name, value, _ := strings.Cut(line, ":")
		switch name {
		case "Threads":
			u.threads = statusNumber(value)
		case "RssAnon", "RssShmem", "VmPTE":
			u.memory += statusNumber(value) * kibibyte
			u.directory = directory
		}
	}
	return u
}

// statusNumber reads a value such as "\t  1024 kB\n".
func statusNumber(value string) int64 {
	n, _ := strconv.ParseInt(strings.Trim(value, " \t\nkB"), 10, 64)
	return n
}

// deletedBytes returns the size of the files on a device that the processes hold open and
// that have no name, such as those of tmpfile(3).
func deletedBytes(processes iter.Seq[usage], device uint64) int64 {
	var size int64
	counted := map[uint64]bool{}
	for process := range processes {
		if process.directory == "" {
			continue
		}
		descriptors := process.directory + "/fd/"
		for _, fd := range namesIn(descriptors) {
			var file unix.Stat_t
			err := unix.Stat(descriptors+fd, &file)
			if err != nil {
				continue
			}
			isDeleted := file.Nlink == 0
			if isDeleted && file.Dev == device && !counted[file.Ino] {
				counted[file.Ino] = true
				size += file.Size
			}
		}
	}
	return size
}
