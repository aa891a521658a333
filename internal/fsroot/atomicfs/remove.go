package atomicfs

import (
	"errors"
	"io/fs"
	"os"
)

// Remove deletes a file or an empty directory. A directory counts as empty if it holds
// only what killed writes left behind, since no policy lets those be named.
func Remove(parent *os.Root, name string) error {
	err := parent.Remove(name)
	if !errors.Is(err, fs.ErrExist) { // which "not empty" matches
		return err
	}
	directory, openErr := parent.OpenRoot(name + "/.") // the suffix keeps it from opening a FIFO
	if openErr != nil {
		return err
	}
	defer directory.Close()
	for _, leftover := range onlyLeftovers(directory) {
		_ = directory.Remove(leftover) // if it stays, the last step says so
	}
	return parent.Remove(name)
}

// onlyLeftovers returns the names in a directory if all are temporary, and otherwise none.
func onlyLeftovers(directory *os.Root) []string {
	file, err := directory.Open(".")
	if err != nil {
		return nil
	}
	defer file.Close()
	var leftovers []string
	for {
		entries, err := file.ReadDir(1)
		if err != nil {
			return leftovers
		}
		if !IsTemporary(entries[0].Name()) {
			return nil
		}
		leftovers = append(leftovers, entries[0].Name())
	}
}
