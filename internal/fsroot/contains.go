package fsroot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/match"
)

// Contains reports whether a name is that of a file in the root, for a tool that may open it
// without a sink.
//
// The answer is yes if [Root.Check] accepts the name. It is no only for an absolute name that
// is outside the root both as it is written and with its symlinks resolved. Any other name is
// in doubt, such as a denied one, or one that could come back in by "..".
func (r *Root) Contains(name string) match.Result {
	_, err := r.Check(name)
	if err == nil {
		return match.Yes
	}
	if !isOutside(err) || hasDotDot(name) || !filepath.IsAbs(name) {
		return match.InDoubt
	}
	resolved, err := resolveExisting(name)
	if err != nil {
		return match.InDoubt
	}
	_, err = r.Check(resolved)
	if !isOutside(err) {
		return match.InDoubt
	}
	return match.No
}

func isOutside(err error) bool { return sinksafe.Code(err) == sinksafe.CodeOutsideRoot }

// hasDotDot reports whether a name has the part "..", between slashes of either kind.
func hasDotDot(name string) bool {
	slashed := strings.ReplaceAll(name, `\`, "/")
	return slices.Contains(strings.Split(slashed, "/"), "..")
}

// resolveExisting follows the symlinks in as much of an absolute name as exists.
func resolveExisting(name string) (string, error) {
	existing := name
	missing := ""
	for isMissing(existing) && existing != filepath.Dir(existing) {
		missing = filepath.Join(filepath.Base(existing), missing)
		existing = filepath.Dir(existing)
	}
	resolved, err := filepath.EvalSymlinks(existing)
	if err != nil {
		return "", err
	}
	return filepath.Join(resolved, missing), nil
}

func isMissing(hostPath string) bool {
	_, err := os.Lstat(hostPath)
	return errors.Is(err, fs.ErrNotExist)
}
