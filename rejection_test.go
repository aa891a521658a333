package sinksafe_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
)

func TestErrorStatesEachReasonOnce(t *testing.T) {
	r := &sinksafe.Rejection{Reason: "correct these fields", Fields: []sinksafe.FieldError{
		{Path: "a", Reason: "is required"}, {Path: "b[0]", Reason: "must be a number"}, {Path: "c", Reason: "is required"},
	}}
	assert.EqualError(t, r, "correct these fields: a, c: is required; b[0]: must be a number")
}

func TestErrorIsBounded(t *testing.T) {
	r := &sinksafe.Rejection{Reason: "correct these fields"}
	for i := range 1000 {
		r.Fields = append(r.Fields, sinksafe.FieldError{Path: fmt.Sprintf("items[%d]", i), Reason: "is required"})
	}
	assert.Less(t, len(r.Error()), 2048)
	assert.Regexp(t, `items\[100\].*and at least \d+ more$`, r.Error())
}

func TestDetailIsOnlyForTheOperator(t *testing.T) {
	r := &sinksafe.Rejection{Code: sinksafe.CodePathDenied, Reason: "no", Detail: "/srv/site"}
	encoded, err := json.Marshal(r)
	require.NoError(t, err)
	assert.NotContains(t, r.Error()+string(encoded), "/srv/site")

	var log bytes.Buffer
	slog.New(slog.NewTextHandler(&log, nil)).Info("refused", "rejection", r)
	assert.Contains(t, log.String(), "rejection.code=path_denied rejection.reason=no rejection.detail=/srv/site")
}

func TestCode(t *testing.T) {
	assert.Equal(t, sinksafe.CodeSyntax, sinksafe.Code(fmt.Errorf("tool: %w", &sinksafe.Rejection{Code: sinksafe.CodeSyntax})))
	assert.Empty(t, sinksafe.Code(fs.ErrNotExist))
	assert.Empty(t, sinksafe.Code(nil))
}
