package audit

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/screen"
)

func recordsIn(t *testing.T, path string) []Record {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	var records []Record
	require.NoError(t, Read(bytes.NewReader(content), func(_ int, record Record) { records = append(records, record) }))
	return records
}

func openTemporary(t *testing.T) *Log {
	log, err := Open(filepath.Join(t.TempDir(), "audit.jsonl"), slog.Default())
	require.NoError(t, err)
	t.Cleanup(func() { _ = log.Close() })
	return log
}

func TestARecordIsOneLineWhateverTheArguments(t *testing.T) {
	for _, test := range []struct {
		name   string
		call   Call
		logged string
	}{
		{"on several lines", Call{Arguments: []byte("{\n\"n\": 9007199254740993\n}"), Masker: screen.MustRedactor()}, `{"n":9007199254740993}`},
		{"a password", Call{Arguments: []byte(`{"password":"Zk3vQ9xT2m"}`), Masker: screen.MustRedactor()}, `{"password":"[REDACTED:password]"}`},
		{"no JSON", Call{Arguments: []byte("{\n"), Masker: screen.MustRedactor()}, ""},
		{"omitted", Call{Arguments: []byte("{}")}, ""},
	} {
		log := openTemporary(t)
		ctx, cancel := Track(t.Context(), test.call)
		log.Observe(ctx, sinksafe.Decision{GatedCall: sinksafe.GatedCall{Tool: "a\nb"}})
		assert.NoError(t, ctx.Err(), test.name)
		cancel()

		records := recordsIn(t, log.path)
		require.Len(t, records, 1, test.name)
		assert.Equal(t, test.logged, string(records[0].Arguments), test.name)
	}
}

func TestTheLogFollowsARotation(t *testing.T) {
	log := openTemporary(t)
	log.Note(Record{Event: EventReload})
	require.NoError(t, os.Rename(log.path, log.path+".1"))
	log.checked = time.Now().Add(-rotationInterval)
	log.Note(Record{Event: EventReload})
	assert.Len(t, recordsIn(t, log.path), 1)
	assert.Len(t, recordsIn(t, log.path+".1"), 1)
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(`{"time":"2026-03-10T09:00:00Z","event":"decision","arguments":{}}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		err := Read(bytes.NewReader(content), func(_ int, record Record) { require.NotEmpty(t, record.Event) })
		if err != nil {
			require.ErrorContains(t, err, "line ")
		}
	})
}
