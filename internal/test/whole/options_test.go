package whole

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability/sandbox"
	"github.com/sinksafe/sinksafe/codec"
	"github.com/sinksafe/sinksafe/schema"
	"github.com/sinksafe/sinksafe/screen"
)

func errOf[T any](_ T, err error) error { return err }

func TestALimitOfZeroIsNeverUnlimited(t *testing.T) {
	for _, err := range []error{
		errOf(schema.For[int](schema.WithMaxBytes(0))), errOf(schema.Compile([]byte("{}"), schema.WithMaxDepth(-1))),
		errOf(allowlist.NewMarkup(allowlist.WithMaxMarkupBytes(0))), errOf(screen.NewChecker(screen.WithMaxInputBytes(0))), errOf(sandbox.NewJail(sandbox.WithMaxProcesses(0))),
		errOf(allowlist.NewCommands(allowlist.MustDir("."), allowlist.ReadOnlyPrograms(), allowlist.WithMaxCommands(0))),
	} {
		assert.ErrorContains(t, err, "must be positive")
	}
	format := codec.JSON(codec.WithMaxBytes(0))
	assert.NoError(t, errOf(format.Check([]byte("1"))))
	assert.ErrorContains(t, errOf(format.Check(make([]byte, 1<<21))), "1048576")
}
