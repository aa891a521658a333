package jsonschema

import (
	"fmt"

	"github.com/sinksafe/sinksafe/internal/data"
)

// These are checked before the library sees a document, which may be another server's.
const (
	// maxParts bounds the library's time, since it compares each subschema with all those before it.
	maxParts = 20_000
	// maxLocationBytes bounds its memory, since it spells out the way to each subschema and each fault.
	maxLocationBytes = 16 << 20
)

// A size is what a document would cost the library.
type size struct {
	parts         int // the objects and booleans, as a reference can make a subschema of any
	locationBytes int // of all values
}

func checkSize(document *data.Value) error {
	total := sizeOf(document, 0)
	switch {
	case total.parts > maxParts:
		return fmt.Errorf("it has more than %d objects and booleans", maxParts)
	case total.locationBytes > maxLocationBytes:
		return fmt.Errorf("the paths to its values have more than %d bytes in all", maxLocationBytes)
	}
	return nil
}

// sizeOf measures v, whose location has that many bytes. It may stop once a limit is passed.
func sizeOf(v *data.Value, location int) size {
	total := size{locationBytes: location}
	if v.Kind == data.Object || v.Kind == data.Bool {
		total.parts = 1
	}
	location += baseBytes(v)
	for i := 0; i < len(v.Items) && total.locationBytes <= maxLocationBytes; i++ {
		item := sizeOf(&v.Items[i], location+len("/")+len(v.Items[i].Key))
		total.parts += item.parts
		total.locationBytes += item.locationBytes
	}
	return total
}

// baseBytes returns the length of the URL that v sets for all within it.
func baseBytes(v *data.Value) int {
	length := 0
	for _, item := range v.Items {
		if item.Key == "$id" || item.Key == "id" {
			length += len(item.Text)
		}
	}
	return length
}
