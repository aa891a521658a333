package turn

import (
	"bytes"
	"encoding/json"
)

// IsObject reports whether a call's arguments are a JSON object. Others must not go back to the
// model in its history, where they become {}. A provider or its SDK refuses a request that holds
// them, so the model would never read why its call did not run, and every later request would fail.
func IsObject(arguments []byte) bool {
	return json.Valid(arguments) && bytes.HasPrefix(bytes.TrimSpace(arguments), []byte("{"))
}
