// Package command tells the listing programs which names to leave out, and finds out
// whether the ones on this machine can be told.
package command

import "strings"

// A backslash quotes in fnmatch(3) but not in the globs of uutils. A class of one
// character means the same in both.
var quoter = strings.NewReplacer(`\`, `[\\]`, "*", "[*]", "?", "[?]", "[", "[[]")

// LsWithout returns the options that have ls leave names out of every directory.
func LsWithout(names []string) []string { return withPatterns("--ignore=", names) }

// DuWithout returns the options that have du leave out the paths that end in one of these.
func DuWithout(paths []string) []string { return withPatterns("--exclude=", paths) }

func withPatterns(option string, names []string) []string {
	args := make([]string, len(names))
	for i, name := range names {
		args[i] = option + quoter.Replace(name)
	}
	return args
}

// FindWithout returns the start of an expression, up to an -o, that prunes the paths. It
// names what is below each too, since -depth and -mindepth get past a prune. It keeps to
// POSIX, which has no -true or -false.
func FindWithout(paths []string) []string {
	args := []string{"("}
	for i, path := range paths {
		if i > 0 {
			args = append(args, "-o")
		}
		pattern := quoter.Replace(path)
		args = append(args, "-path", pattern, "-o", "-path", pattern+"/*")
	}
	// With -depth, some finds take -prune as false. Every path matches *.
	return append(args, ")", "(", "-prune", "-o", "-path", "*", ")", "-o")
}
