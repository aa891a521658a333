package sandbox

import (
	"errors"

	"github.com/sinksafe/sinksafe/internal/limit"
	"github.com/sinksafe/sinksafe/internal/proxy"
	"github.com/sinksafe/sinksafe/internal/workspace"
)

// A WorkspaceOption changes a [Workspace].
type WorkspaceOption struct {
	apply func(*workspaceSettings) error
}

type workspaceSettings struct {
	files   workspace.Settings
	network proxy.Config
}

func newWorkspaceSettings(opts []WorkspaceOption) (*workspaceSettings, error) {
	s := &workspaceSettings{files: workspace.DefaultSettings()}
	for _, opt := range opts {
		if opt.apply == nil {
			return nil, errors.New("a WorkspaceOption is zero")
		}
		err := opt.apply(s)
		if err != nil {
			return nil, err
		}
	}
	return s, nil
}

// WithMaxCopyBytes replaces the limit of 4 GiB on the files that are copied.
func WithMaxCopyBytes(n int64) WorkspaceOption {
	return WorkspaceOption{func(s *workspaceSettings) error { return limit.Set(&s.files.MaxBytes, n) }}
}

// WithMaxCopyEntries replaces the limit of 500,000 files, directories and symlinks.
func WithMaxCopyEntries(n int) WorkspaceOption {
	return WorkspaceOption{func(s *workspaceSettings) error { return limit.Set(&s.files.MaxEntries, n) }}
}

// WithMaxChangedFileBytes replaces the limit of 16 MiB on a file that comes back. A larger one is
// left out. Raise sink.WithMaxFileBytes with it.
func WithMaxChangedFileBytes(n int64) WorkspaceOption {
	return WorkspaceOption{func(s *workspaceSettings) error { return limit.Set(&s.files.MaxChangedFileBytes, n) }}
}

// WithMaxChangeBytes replaces the limit of 256 MiB on all the files of one [Changes], which holds
// them in memory.
func WithMaxChangeBytes(n int64) WorkspaceOption {
	return WorkspaceOption{func(s *workspaceSettings) error { return limit.Set(&s.files.MaxChangeBytes, n) }}
}

// WithKept has what matches come back even if it is ignored, such as "dist" or "/out/report.html".
// The patterns are those of a .gitignore. One for a name inside an ignored directory must spell
// that directory out from the top. The Dir's rules still hold.
func WithKept(patterns ...string) WorkspaceOption {
	return WorkspaceOption{func(s *workspaceSettings) error {
		s.files.Kept = append(s.files.Kept, patterns...)
		return nil
	}}
}
