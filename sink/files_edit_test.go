package sink_test

import (
	"context"
	"io"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
	"github.com/sinksafe/sinksafe/sink"
)

func appendMark(content []byte) ([]byte, error) { return append(content, '!'), nil }

func TestAnEditKeepsWhatAnotherProgramSavesMeanwhile(t *testing.T) {
	inPlace := func(s *site) error { return os.WriteFile(s.host("a.txt"), []byte("abcdefghij"), 0o600) }
	byRename := func(s *site) error { return os.Rename(s.host("sub/a.txt"), s.host("a.txt")) }
	for _, test := range []struct {
		name string
		save func(*site) error
		want string
	}{
		{"in place, at the same size", inPlace, "abcdefghij!"},
		{"by a rename", byRename, "inner!"},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := newSite(t)
			calls := 0
			require.NoError(t, s.EditFile(s.ctx, s.g, s.path("a.txt"), func(content []byte) ([]byte, error) {
				if calls++; calls == 1 {
					require.NoError(t, test.save(s))
				}
				return appendMark(content)
			}))
			assert.Equal(t, test.want, must.Get(s.read("a.txt")))
		})
	}
}

func TestAnEditGivesUpOnAFileThatKeepsChanging(t *testing.T) {
	s := newSite(t)
	err := s.EditFile(s.ctx, s.g, s.path("a.txt"), func(content []byte) ([]byte, error) {
		return nil, os.WriteFile(s.host("a.txt"), append(content, '+'), 0o600)
	})
	testenv.Refused(t, err, sinksafe.CodePathChanged)
	assert.Contains(t, must.Get(s.read("a.txt")), "0123456789+")
}

func TestAWriteWaitsForAnEditOnlyUntilItsTimeout(t *testing.T) {
	s := newSite(t)
	other := sink.NewFiles(sink.WithTimeout(time.Millisecond))
	write := func() error {
		return other.WriteFile(s.ctx, capability.New(other.AllowWrite(s.dir)), s.path("a.txt"), nil)
	}
	require.NoError(t, s.EditFile(s.ctx, s.g, s.path("a.txt"), func(content []byte) ([]byte, error) {
		assert.ErrorIs(t, write(), context.DeadlineExceeded)
		return appendMark(content)
	}))
	assert.Equal(t, "0123456789!", must.Get(s.read("a.txt")))
	assert.NoError(t, s.write("a.txt", "the lock is free"))
}

// endsOnceThere is a context that is cancelled as soon as a name exists.
type endsOnceThere struct {
	context.Context
	name string
}

func (c endsOnceThere) Err() error {
	if _, err := os.Stat(c.name); err == nil {
		return context.Canceled
	}
	return nil
}

func TestAWriteThatFailsRemovesOnlyTheDirectoriesThatItMade(t *testing.T) {
	s := newSite(t)
	ctx := endsOnceThere{s.ctx, s.host("sub/empty/a/b")}
	require.ErrorIs(t, s.WriteFileAll(ctx, s.g, s.path("sub/empty/a/b/c.txt"), nil), context.Canceled)
	assert.Empty(t, must.Get(os.ReadDir(s.host("sub/empty"))))
}

func TestAReaderThatOutlivesReadWithReadsNothing(t *testing.T) {
	s := newSite(t)
	var kept *io.SectionReader
	require.NoError(t, s.ReadWith(s.ctx, s.g, s.path("a.txt"), func(file *io.SectionReader) error {
		kept = file
		return nil
	}))
	other := must.Get(os.Open(s.host("private/a.txt"))) // which takes the same descriptor
	defer other.Close()
	assert.ErrorIs(t, errOf(io.ReadAll(kept)), os.ErrClosed)
}

func TestReadWithHasNoLimitButEndsWithTheGrant(t *testing.T) {
	s := newSite(t, sink.WithMaxFileBytes(1))
	err := s.ReadWith(s.ctx, s.g, s.path("a.txt"), func(file *io.SectionReader) error {
		assert.Equal(t, "0123456789", string(must.Get(io.ReadAll(file))))
		s.g.Revoke()
		return errOf(file.ReadAt(make([]byte, 1), 0))
	})
	testenv.Refused(t, err, sinksafe.CodeRevoked)
}
