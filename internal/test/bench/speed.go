package main

import (
	"cmp"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A contest is one benchmark's row. An aim of zero is none.
type contest struct {
	benchmark, work, peer string
	aim                   float64
}

var contests = []contest{
	{"SchemaParse", "Strict parse and validation of a 200-byte call", "`encoding/json` and validator", 0.7},
	{"PostgresCheck", "Postgres check of a corpus query", "`pg_query.Parse` alone", 0.45},
	{"Render", "Markdown to safe HTML, of a corpus answer", "goldmark v1 and bluemonday", 0.8},
	{"Redact", "Secret screening of a corpus answer", "gitleaks 8.30, with its own larger set of rules", 0.02},
	{"Jail/Output", "`true` in the jail", "`exec.Cmd.Output`, which also gathers the output", 1.6},
	{"Jail/Run", "The same", "`exec.Cmd.Run`, which does not", 0},
	{"Jail/Bubblewrap", "The same", "bubblewrap", 0},
	{"ReadFile/Top", "Check and read of a 4 KB file", "`os.Root`, kept open", 1.15},
	{"ReadFile/Nested", "The same, two folders down", "The same", 1.15},
	{"Get/Bare", "Check and GET of 4 KB on loopback", "`net/http`", 1.15},
	{"Get/Timeout", "The same", "The same, with a timeout too", 0},
	{"Query/Postgres/Bare", "Bind and query of one row, on Postgres", "`database/sql`", 1.15},
	{"Query/Postgres/Timeout", "The same", "The same, with a timeout too", 0},
	{"Query/SQLite/Bare", "Bind and query of one row, on SQLite in this process", "`database/sql`", 1.15},
	{"Query/SQLite/Timeout", "The same", "The same, with a timeout too", 0},
	{"Gate", "A call through the gate under 1,000 rules, nearly all for other tools and roles", "Under 10 rules", 0},
	{"Source", "`Trace.Source` after 2,000 tool results", "After 200", 0},
	{"Sinkvet", "`sinkvet` on the examples and their imports, uncached", "`go vet`", 0},
}

// Each of these has a benchmark for each shape of text, at ten times the size beside one time.
var growths = []contest{
	{benchmark: "Tenfold/Render", work: "`Markup.Render`, 500 KB"},
	{benchmark: "Tenfold/Filter", work: "`Markup.Filter`, 500 KB"},
	{benchmark: "Tenfold/Stream", work: "`Markup.NewWriter`, 500 KB in chunks of 4 bytes"},
	{benchmark: "RedactTenfold", work: "`Redactor.NewWriter` with every detector on, 1 MB in chunks of 16 bytes"},
}

// results holds each run's value, by benchmark and unit.
type results map[string]map[string][]float64

var (
	resultLine = regexp.MustCompile(`(?m)^Benchmark(\S+?)(?:-\d+)?\s+\d+\s+(.*)`)
	cpuLine    = regexp.MustCompile(`(?m)^cpu: (.*\S)`)
)

func parseResults(out string) results {
	all := results{}
	for _, m := range resultLine.FindAllStringSubmatch(out, -1) {
		if all[m[1]] == nil {
			all[m[1]] = map[string][]float64{}
		}
		for pair := range slices.Chunk(strings.Fields(m[2]), 2) {
			value, _ := strconv.ParseFloat(pair[0], 64)
			all[m[1]][pair[1]] = append(all[m[1]][pair[1]], value)
		}
	}
	return all
}

func (r results) median(benchmark, unit string) float64 {
	values := slices.Sorted(slices.Values(r[benchmark][unit]))
	return values[len(values)/2]
}

func speedTables(only string, count int, benchtime string) (string, error) {
	out, err := goTest(".", "-run", "^$", "-bench", cmp.Or(only, "."), "-count", strconv.Itoa(count), "-benchtime", benchtime)
	if err != nil {
		return "", err
	}
	all := parseResults(string(out))
	var speeds, growth []string
	for _, c := range contests {
		if all[c.benchmark] != nil {
			speeds = append(speeds, all.speedRow(c))
		}
	}
	for _, c := range growths {
		if all[c.benchmark+"/ordinary"] != nil {
			growth = append(growth, all.growthRow(c))
		}
	}
	machine := fmt.Sprintf("Measured with %s on %s/%s, on %d cores", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	if m := cpuLine.FindSubmatch(out); m != nil {
		machine += " of " + string(m[1])
	}
	if machine += fmt.Sprintf(", as the median of %d runs.", count); all["GrantCheck"] != nil {
		machine += fmt.Sprintf("\n`Grant.Check` takes %s and makes %.0f allocations.", duration(all.median("GrantCheck", "ns/op")), all.median("GrantCheck", "allocs/op"))
	}
	return machine + "\n\n" + table("Speed", "| Work | Peer | Time | Peer's time | Ratio | Range | Aim |", speeds) +
		table("Ten times the input", "| Work | Ordinary text | Hostile shapes | Slowest shape |", growth), nil
}

func (r results) speedRow(c contest) string {
	ratio, runs, aim := r.median(c.benchmark, "ratio"), r[c.benchmark]["ratio"], ""
	if c.aim > 0 {
		aim = fmt.Sprintf("%g, %s", c.aim, map[bool]string{true: "met", false: "missed"}[ratio <= c.aim])
	}
	return fmt.Sprintf("| %s | %s | %s | %s | **%s** | %s to %s | %s |", c.work, c.peer, duration(r.median(c.benchmark, "ns/op")),
		duration(r.median(c.benchmark, "peer-ns/op")), rounded(ratio), rounded(slices.Min(runs)), rounded(slices.Max(runs)), aim)
}

func (r results) growthRow(c contest) string {
	var ratios, times []float64
	for name := range r {
		if shape, ok := strings.CutPrefix(name, c.benchmark+"/"); ok && shape != "ordinary" {
			ratios, times = append(ratios, r.median(name, "ratio")), append(times, r.median(name, "ns/op"))
		}
	}
	row := fmt.Sprintf("| %s | %.1f times as long, %s |", c.work, r.median(c.benchmark+"/ordinary", "ratio"), duration(r.median(c.benchmark+"/ordinary", "ns/op")))
	if ratios == nil {
		return row + " | |"
	}
	return row + fmt.Sprintf(" Up to %.1f times, over %d shapes | %s |", slices.Max(ratios), len(ratios), duration(slices.Max(times)))
}

func rounded(ratio float64) string {
	if ratio < 0.1 {
		return fmt.Sprintf("%.3f", ratio)
	}
	return fmt.Sprintf("%.2f", ratio)
}

func duration(ns float64) string {
	for _, unit := range []time.Duration{time.Second, time.Millisecond, time.Microsecond} {
		if ns >= 0.9995*float64(unit) {
			return fmt.Sprintf("%.3g %s", ns/float64(unit), unit.String()[1:])
		}
	}
	return fmt.Sprintf("%.3g ns", ns)
}
