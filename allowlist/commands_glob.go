package allowlist

import (
	"slices"
	"strings"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/shline"
)

// maxArgsBytes is half of what Linux allows a program's arguments by default.
const maxArgsBytes = 1 << 20

func sizeOf(args []string) (size int) {
	for _, arg := range args {
		size += len(arg) + 9 // a NUL and a pointer
	}
	return size
}

func tooManyNames() error {
	return refuse.New(sinksafe.CodeTooLarge, "the command covers too many names; choose a smaller folder or a narrower glob")
}

// expand replaces each glob with its matches, or as in bash leaves it if it has none.
func (l *lister) expand(d Dir, words []shline.Word) (args []string, err error) {
	size := 0
	for _, word := range words {
		var names []string
		if word.Glob != nil {
			if names, err = l.glob(d, "", word.Glob); err != nil {
				return nil, err
			}
			slices.Sort(names)
		}
		if names == nil {
			names = []string{word.Text}
		}
		if size += sizeOf(names); size > maxArgsBytes {
			return nil, tooManyNames()
		}
		args = append(args, names...)
	}
	return args, nil
}

// glob returns the names that start with prefix and match the parts.
func (l *lister) glob(d Dir, prefix string, parts []shline.Part) (names []string, err error) {
	wild := slices.IndexFunc(parts, func(p shline.Part) bool { return p.Match != nil })
	if wild < 0 {
		wild = len(parts)
	}
	written := prefix == "" // as opposed to found by an earlier part
	for _, part := range parts[:wild] {
		prefix += part.Text + "/"
	}
	if wild == len(parts) {
		if p, err := d.Check(prefix[:len(prefix)-1]); err == nil && d.exists(p.target) {
			names = append(names, prefix[:len(prefix)-1])
		}
		return names, nil
	}

	folder, err := d.Check(prefix + ".")
	if code := sinksafe.Code(err); written && (code == sinksafe.CodeOutsideRoot || code == sinksafe.CodePathDenied) {
		return nil, err
	} else if err != nil {
		return nil, nil //nolint:nilerr // it matches nothing
	}
	entries, err := l.list(folder)
	for i, part := 0, parts[wild]; i < len(entries) && err == nil; i++ {
		switch e := entries[i]; {
		case e.refusal != nil, !part.Match(e.Name()), e.Name()[0] == '.' && !strings.HasPrefix(part.Text, "."):
		case wild == len(parts)-1:
			names = append(names, prefix+e.Name())
		case e.path.folder:
			var more []string
			more, err = l.glob(d, prefix+e.Name()+"/", parts[wild+1:])
			names = append(names, more...)
		}
	}
	return names, err
}
