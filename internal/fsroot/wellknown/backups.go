package wellknown

import "strings"

// backupWords are what people, editors and archivers put after a name, behind a separator.
var backupWords = map[string]bool{
	"bak": true, "backup": true, "bk": true, "bkp": true, "old": true, "orig": true, "prev": true, "new": true,
	"save": true, "saved": true, "copy": true, "tmp": true, "temp": true, "swp": true, "swo": true,
	"tar": true, "tgz": true, "gz": true, "bz2": true, "xz": true, "zst": true, "zip": true,
}

// original returns the shorter name that name may be a backup of, such as .netrc for
// .netrc.bak, .netrc~, .netrc.1 and #.netrc#. It returns "" if there is none.
func original(name string) string {
	trimmed := strings.TrimRight(name, "~#)")
	trimmed = strings.TrimPrefix(trimmed, "#")
	if trimmed != name {
		return trimmed
	}
	separator := strings.LastIndexAny(name, "._- (")
	if separator < 0 {
		return ""
	}
	suffix := name[separator+1:]
	isNumber := strings.TrimLeft(suffix, "0123456789") == ""
	if isNumber || backupWords[suffix] {
		return name[:separator]
	}
	return ""
}

// isSwapFile reports whether Vim may have made name by putting a dot before another.
func isSwapFile(name string) bool {
	hasSwapExtension := strings.HasSuffix(name, ".swp") || strings.HasSuffix(name, ".swo")
	return hasSwapExtension && strings.HasPrefix(name, ".")
}
