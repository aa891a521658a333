package command

import (
	"bytes"
	"context"
	"io"
	"math"
	"slices"

	"github.com/sinksafe/sinksafe/internal/fsroot"
)

// rgBufferBytes is how much of a file rg reads before it searches any.
const rgBufferBytes = 64 << 10

// filesPerChunk keeps a small search in one goroutine.
const filesPerChunk = 256

// searchableFiles returns the full names of the files that the root accepts, without the binary
// ones if those are skipped. This is most of a search's cost, so like rg it uses every processor.
func searchableFiles(ctx context.Context, candidates []fsroot.Entry, skipsBinary bool) ([]string, error) {
	found := make([][]string, len(candidates)/filesPerChunk+1)
	err := inParallel(len(candidates), filesPerChunk, func(start, end int) error {
		found[start/filesPerChunk] = searchableIn(ctx, candidates[start:end], skipsBinary)
		return ctx.Err()
	})
	return slices.Concat(found...), err
}

// searchableIn does one chunk, and stops early if ctx ends.
func searchableIn(ctx context.Context, entries []fsroot.Entry, skipsBinary bool) []string {
	var names []string
	buffer := make([]byte, rgBufferBytes)
	for _, entry := range entries {
		if ctx.Err() != nil {
			break
		}
		file, _, refusal := entry.Check()
		if refusal != nil || skipsBinary && isBinary(ctx, file, buffer) {
			continue
		}
		names = append(names, asFileName(entry.FullName()))
	}
	return names
}

// isBinary reports whether rg would drop a file that it had found by itself. It never drops one
// that it is given by name.
func isBinary(ctx context.Context, name fsroot.Path, buffer []byte) bool {
	file, err := name.OpenFSFile(math.MaxInt64, ctx.Err)
	if err != nil {
		return false // rg will say what is wrong with it
	}
	defer file.Close()
	size, _ := io.ReadFull(file, buffer)
	start := buffer[:size]
	return bytes.IndexByte(start, 0) >= 0 && !isUTF16(start)
}

// isUTF16 reports whether text starts with a byte order mark, by which rg knows to decode it.
func isUTF16(text []byte) bool {
	const littleEndian, bigEndian = "\xff\xfe", "\xfe\xff"
	return bytes.HasPrefix(text, []byte(littleEndian)) || bytes.HasPrefix(text, []byte(bigEndian))
}
