package provenance

import (
	"fmt"
	"log/slog"
	"strings"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/refuse"
)

// Evidence is what a decision rests on.
type Evidence struct {
	Tool         string        `json:"tool"`
	Reason       string        `json:"reason"` // the row that decided
	Destinations []Destination `json:"destinations"`
	// Unrequested are the trusted destinations for which no request by the user was recognised.
	Unrequested []string `json:"unrequested,omitempty"`
	// Contested are the trusted destinations that untrusted content also names, without such a request.
	Contested   []string `json:"contested,omitempty"`
	Planned     bool     `json:"planned"` // there is a plan
	OutsidePlan bool     `json:"outside_plan"`
	Destructive bool     `json:"destructive"`
	// Exposed holds for an outward call after private data and untrusted content have been read.
	Exposed bool `json:"exposed"`
	// Judge is "allowed", "denied", "unsure" or "failed", if one was asked.
	Judge string `json:"judge,omitempty"`
}

// A Destination is a value that says where a call's effect goes.
type Destination struct {
	Path   string `json:"path"`
	Value  string `json:"value"`
	Source Source `json:"source"`
	// Outside holds for an address or URL beyond the policy's domains and the tool's hosts.
	Outside bool `json:"outside"`
}

// The limits on what a person is shown.
const (
	maxListed     = 10 // destinations
	maxValueBytes = 100
)

var sourceWords = map[Source]string{
	Forbidden: "was forbidden by the user",
	Doubtful:  "may have been forbidden by the user",
	FromTool:  "is from something that the agent read",
	Unseen:    "is not from the user",
}

// String tells a person, in a sentence on each line, what speaks against the call. It is empty if
// nothing does, since what speaks for a call would read as advice to approve it.
func (e *Evidence) String() string {
	rows := matchingDecisions(e)
	if len(rows) == 0 {
		return ""
	}
	opening := "You are asked because "
	if rows[0].effect == gate.Denied || e.Judge == judgeDenied {
		opening = "The call is blocked because "
	}
	lines := []string{opening + rows[0].forPerson + "."}
	for _, row := range rows[1:] {
		if !row.aboutDestinations {
			lines = append(lines, "Also, "+row.forPerson+".")
		}
	}
	lines = append(lines, e.destinationLines()...)
	return strings.Join(lines, "\n")
}

// destinationLines has a sentence on each of the first destinations that count against the call.
func (e *Evidence) destinationLines() []string {
	var lines []string
	count := 0
	add := func(value, predicate string) {
		count++
		if count <= maxListed {
			lines = append(lines, fmt.Sprintf("%+q %s.", refuse.Clip(value, maxValueBytes), predicate))
		}
	}
	for _, d := range e.Destinations {
		if !d.Source.trusted() {
			add(d.Value, sourceWords[d.Source])
		}
	}
	for _, value := range e.Contested {
		add(value, "is named in something that the agent read")
	}
	if count > maxListed {
		lines = append(lines, fmt.Sprintf("There are %d more such destinations.", count-maxListed))
	}
	return lines
}

// LogValue counts the destinations by source, and has no value.
func (e *Evidence) LogValue() slog.Value {
	counts := map[Source]int{}
	for _, d := range e.Destinations {
		counts[d.Source]++
	}
	return slog.GroupValue(
		slog.Any("sources", counts),
		slog.Int("contested", len(e.Contested)),
		slog.Bool("outside_plan", e.OutsidePlan),
		slog.Bool("exposed", e.Exposed),
		slog.String("judge", e.Judge),
	)
}
