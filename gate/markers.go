package gate

import (
	"cmp"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/data"
	"github.com/sinksafe/sinksafe/internal/marker"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// checkNoMarker refuses arguments that hold a redactor's marker. The model has read it in
// place of a secret, and a tool that saved it would destroy that secret. It does not ask
// where the model read it, since that may have been on another replica, or weeks ago.
func checkNoMarker(v *data.Value) error {
	found := cmp.Or(marker.First(v.Key), marker.First(v.Text))
	if found != "" {
		return refuse.New(sinksafe.CodeSensitive, "the call did not run, because %s only stands for a value that you were not shown, and saving it would destroy that value; "+
			"change only the parts that hold no such marker, or ask the user to make the change; to merely mention it, write the word redacted", found)
	}
	for i := range v.Items {
		if err := checkNoMarker(&v.Items[i]); err != nil {
			return err
		}
	}
	return nil
}
