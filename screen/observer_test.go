package screen_test

import (
	"context"
	"log/slog"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/screen"
)

// askEcho sends a prompt with one key to a model that repeats it.
func askEcho(t *testing.T, opts ...screen.WrapOption) {
	echo := func(_ context.Context, prompt string) (string, error) { return prompt, nil }
	ask := screen.New(screen.MustRules()).Wrap(echo, opts...)
	answer, err := ask(t.Context(), secret("a ghp_{a36}"))
	require.NoError(t, err)
	assert.Equal(t, "a [REDACTED:github]", answer)
}

func logInto(log *strings.Builder) *slog.Logger { return slog.New(slog.NewTextHandler(log, nil)) }

func captureDefaultLog(t *testing.T) *strings.Builder {
	earlier := slog.Default()
	t.Cleanup(func() { slog.SetDefault(earlier) })
	log := new(strings.Builder)
	slog.SetDefault(logInto(log))
	return log
}

func TestWhereFindingsAreLogged(t *testing.T) {
	const record = "level=WARN msg=screened rule=github action=mask start=2 end=42\n"
	var own strings.Builder
	withLogger := screen.WithLogger(logInto(&own))
	withFindings := screen.WithFindings(func(context.Context, screen.Finding) {})
	withObserver := screen.WithObserver(sinksafe.ObserverFunc(func(context.Context, sinksafe.Event) {}))

	for _, c := range []struct {
		name             string
		opts             []screen.WrapOption
		inDefault, inOwn int
	}{
		{name: "no option", inDefault: 1},
		{name: "an observer", opts: []screen.WrapOption{withObserver}, inDefault: 1},
		{name: "a logger", opts: []screen.WrapOption{withLogger}, inOwn: 1},
		{name: "a nil logger", opts: []screen.WrapOption{screen.WithLogger(nil)}},
		{name: "a function", opts: []screen.WrapOption{withFindings}},
		{name: "a logger and a function", opts: []screen.WrapOption{withLogger, withFindings}, inOwn: 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			own.Reset()
			defaultLog := captureDefaultLog(t)
			askEcho(t, c.opts...)
			assert.Equal(t, c.inDefault, strings.Count(defaultLog.String(), record))
			assert.Equal(t, c.inOwn, strings.Count(own.String(), record))
		})
	}
}

func TestAnObserverGetsEachFinding(t *testing.T) {
	defaultLog := captureDefaultLog(t)
	var events []sinksafe.Event
	recording := sinksafe.ObserverFunc(func(_ context.Context, event sinksafe.Event) { events = append(events, event) })
	panicking := sinksafe.ObserverFunc(func(context.Context, sinksafe.Event) { panic("broken") })

	askEcho(t, screen.WithObserver(panicking), screen.WithObserver(recording))
	assert.Equal(t, []sinksafe.Event{sinksafe.Finding{Rule: "github", Action: "mask", Start: 2, End: 42}}, events)
	assert.Contains(t, defaultLog.String(), "an observer panicked")
}
