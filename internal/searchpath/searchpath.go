// Package searchpath says where programs may be looked for, and which variables they get.
package searchpath

import (
	"os"
	"path/filepath"
	"strings"
)

// Directories returns the absolute entries of PATH. A relative one would find programs in a
// directory that the model can write.
func Directories() []string {
	var absolute []string
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if filepath.IsAbs(dir) {
			absolute = append(absolute, dir)
		}
	}
	return absolute
}

// Environment returns the variables that every program gets: LANG, and PATH as [Directories] has it.
func Environment() []string {
	env := []string{"LANG=C.UTF-8"}
	dirs := Directories()
	if len(dirs) == 0 { // an empty PATH would mean the working directory
		return env
	}
	return append(env, "PATH="+strings.Join(dirs, string(os.PathListSeparator)))
}
