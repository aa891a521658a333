package jail

import (
	"path/filepath"
	"strings"

	"github.com/sinksafe/sinksafe/internal/jail/view"
)

// A Site is where on the host a workspace lies. Its paths hold no symlinks.
type Site struct {
	Original         string // programs must not read it
	Private          string // holds the three below; programs cannot change it
	Copy, Home, Temp string // they can change these
}

// Translate returns the copy's path for one that is in the original, and any other as it is.
func (s Site) Translate(path string) string {
	parent, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return path
	}
	location := filepath.Join(parent, filepath.Base(path))
	if !view.IsWithin(s.Original, location) {
		return path
	}
	return filepath.Join(s.Copy, strings.TrimPrefix(location, s.Original))
}

// Extras are what the programs of one [Room] read beside the system and the toolchains on the PATH.
type Extras struct {
	Paths    []string
	Programs []string // each with its installation
}
