package settings

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// processFiles shows the environment of each process, and so the gateway's tokens.
const processFiles = "/proc"

// clientFiles are where MCP clients keep the gateway's tokens and variables, with their backups.
var clientFiles = []string{"mcp.json*", ".mcp.json*", "mcp_config.json*", "*mcp_settings.json*", "claude_desktop_config.json*", ".claude.json*"}

var globEscaper = strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`, "!", `\!`)

// denyGlobs returns the globs that keep a directory's tools off the clients' files, and off those of
// the paths that lie in it.
func denyGlobs(root string, private []string) ([]string, error) {
	root = Resolved(root)
	globs := slices.Clone(clientFiles)
	for _, path := range append(slices.Clone(private), processFiles) {
		for _, spelling := range Spellings(path) {
			if Contains(spelling, root) {
				return nil, fmt.Errorf("the directory is within %s, which no tool may reach", path)
			}
			if Contains(root, spelling) {
				relative, _ := filepath.Rel(root, spelling) // Contains has tried it
				globs = append(globs, "/"+globEscaper.Replace(filepath.ToSlash(relative)))
			}
		}
	}
	return globs, nil
}

// Spellings returns where an absolute path's own entry is, and where that leads if it is a symlink.
func Spellings(path string) []string {
	entry := filepath.Join(Resolved(filepath.Dir(path)), filepath.Base(path))
	return slices.Compact([]string{entry, Resolved(path)})
}

// Resolved returns an absolute path with its symlinks followed, as far as it exists.
func Resolved(path string) string {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return resolved
	}
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	return filepath.Join(Resolved(parent), filepath.Base(path))
}

// Contains reports whether a path is a directory or lies below it, going by their text.
func Contains(directory, path string) bool {
	relative, err := filepath.Rel(directory, path)
	return err == nil && filepath.IsLocal(relative)
}
