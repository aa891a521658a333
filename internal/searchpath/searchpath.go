// Package searchpath says where programs may be looked for.
package searchpath

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Folders returns the absolute entries of PATH. A relative one would find programs in a
// folder that the model can write.
func Folders() []string {
	return slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
}

// Environment returns the variables that every program gets: LANG, and PATH as [Folders] has it.
func Environment() []string {
	env := []string{"LANG=C.UTF-8"}
	folders := Folders()
	if len(folders) == 0 { // an empty PATH means the working folder
		return env
	}
	return append(env, "PATH="+strings.Join(folders, string(os.PathListSeparator)))
}
