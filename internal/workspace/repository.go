package workspace

import "github.com/sinksafe/sinksafe/internal/fsroot"

// omitRepositories takes out each HEAD that could make its directory a repository, whose config git would obey.
func omitRepositories(found *draft) {
	for _, change := range found.remaining() {
		if fsroot.IsGitHead(change.Name, change.newContent, change.New.Target) {
			found.omit(change, reasonRepository)
		}
	}
}
