package gateway

import (
	"bytes"
	"io"
	"log/slog"
	"sync"

	"github.com/sinksafe/sinksafe/cmd/sinksafe/internal/settings"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

const (
	// maxLogLineBytes bounds what is logged of a line that a program prints.
	maxLogLineBytes = 2000
	// maxMaskedBytes is how much of it is masked first, since half a secret cannot be recognised.
	maxMaskedBytes = 64 << 10
)

// A programLog logs what a program prints on one stream, with its secrets masked. It masks the
// stream and not each line, since a private key has many.
type programLog struct {
	mu       sync.Mutex
	redactor io.WriteCloser // which writes to lines
	lines    *lineLogger
}

func newProgramLog(stream string, logger *slog.Logger, hidden settings.Hidden) *programLog {
	lines := &lineLogger{stream: stream, logger: logger, hidden: hidden}
	return &programLog{redactor: credentials().NewWriter(lines), lines: lines}
}

// Write never fails, since that would stop the program. After an error the redactor passes nothing.
func (l *programLog) Write(written []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, _ = l.redactor.Write(written)
	return len(written), nil
}

// close logs what has been held back.
func (l *programLog) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.redactor.Close()
	l.lines.flush()
}

// A lineLogger logs each line that is written to it. The logger escapes what a terminal would act on.
type lineLogger struct {
	stream string
	logger *slog.Logger
	hidden settings.Hidden
	line   []byte // which has not ended yet
}

func (w *lineLogger) Write(written []byte) (int, error) {
	for piece := range bytes.Lines(written) {
		room := maxMaskedBytes - len(w.line)
		w.line = append(w.line, piece[:min(len(piece), room)]...)
		if bytes.HasSuffix(piece, []byte("\n")) {
			w.flush()
		}
	}
	return len(written), nil
}

func (w *lineLogger) flush() {
	if line := bytes.TrimSpace(w.line); len(line) > 0 {
		w.logger.Info(w.stream, "line", refuse.Clip(w.hidden.In(string(line)), maxLogLineBytes))
	}
	w.line = w.line[:0]
}
