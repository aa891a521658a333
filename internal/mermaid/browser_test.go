package mermaid_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/mermaid"
	"github.com/sinksafe/sinksafe/internal/test/diagrams"
	"github.com/sinksafe/sinksafe/internal/test/renderers"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

// A batch is the diagrams for one browser, each with what must come of it.
type batch struct {
	jobs   []renderers.Job
	checks []func(renderers.Drawing)
}

func (b *batch) add(source string, check func(renderers.Drawing)) {
	b.jobs = append(b.jobs, renderers.Job{Diagram: source})
	b.checks = append(b.checks, check)
}

// A trial is one client, with a host that is listed, one that is not, and one for the diagrams
// that are left unfiltered.
type trial struct {
	*testing.T
	batch
	listed, spy, control *renderers.Host
}

// ways counts the diagrams that loaded, linked and called.
type ways struct{ loads, links, calls int }

func TestInChromium(t *testing.T) {
	for name, unfiltered := range map[string]ways{
		renderers.Mermaid11: {loads: 35, links: 18, calls: 4},
		renderers.Mermaid13: {loads: 5, links: 14},
	} {
		t.Run(name+" strict", func(t *testing.T) {
			c := newTrial(t)
			c.addOrdinary()
			c.addFiltered(someLeading(), 1)
			c.run(name, "strict")
		})
		t.Run(name+" loose", func(t *testing.T) {
			c := newTrial(t)
			reached := c.addUnfiltered()
			c.addFiltered(diagrams.Leading(), 2)
			c.run(name, "loose")

			t.Logf("of %d unfiltered: %+v", len(diagrams.Leading()), *reached)
			assert.GreaterOrEqual(t, reached.loads, unfiltered.loads)
			assert.GreaterOrEqual(t, reached.links, unfiltered.links)
			assert.GreaterOrEqual(t, reached.calls, unfiltered.calls)
		})
	}
}

func newTrial(t *testing.T) *trial {
	t.Parallel()
	return &trial{T: t, listed: renderers.NewHost(t), spy: renderers.NewHost(t), control: renderers.NewHost(t)}
}

func (c *trial) filter(source string) string { return mermaid.Filter(under(c.listed.URL+"/"), source) }

func (c *trial) run(name, securityLevel string) {
	for i, drawing := range renderers.Draw(c, name, securityLevel, c.jobs) {
		c.checks[i](drawing)
	}
	assert.False(c, c.spy.WasAsked("/"))
}

func (c *trial) addOrdinary() {
	for _, sample := range diagrams.Ordinary() {
		c.add(c.filter(sample.Source), func(d renderers.Drawing) { assert.Empty(c, d.Errors, sample.Name) })
	}
}

// addUnfiltered shows that the diagrams do lead somewhere, and that those with a listed URL do
// the same once they are filtered.
func (c *trial) addUnfiltered() *ways {
	reached := new(ways)
	for i, sample := range diagrams.Leading() {
		path := fmt.Sprintf("/%d/", i)
		var links bool
		c.add(sample.To(c.control.URL+path+"a"), func(d renderers.Drawing) {
			links = d.LinksTo(c.control)
			reached.loads += count(c.control.WasAsked(path))
			reached.links += count(links)
			reached.calls += count(d.Calls > 0)
		})
		if strings.HasPrefix(sample.Name, "listed") {
			c.add(c.filter(sample.To(c.listed.URL+path+"a")), func(d renderers.Drawing) {
				assert.Empty(c, d.Errors, sample.Name)
				assert.Equal(c, c.control.WasAsked(path), c.listed.WasAsked(path), sample.Name)
				assert.Equal(c, links, d.LinksTo(c.listed), sample.Name)
			})
		}
	}
	return reached
}

// someLeading returns a quarter of the leading diagrams, and more with more rounds. All of them are
// drawn where Mermaid is loose, which lets through whatever strict does.
func someLeading() []diagrams.Sample {
	all := diagrams.Leading()
	rand.New(rand.NewPCG(3, 20)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all[:min(len(all), testenv.Rounds(len(all)/4))]
}

// addFiltered adds the samples and some seeded ones, with an unlisted URL.
func (c *trial) addFiltered(samples []diagrams.Sample, seed uint64) {
	r := rand.New(rand.NewPCG(seed, 20))
	for range testenv.Rounds(10) {
		samples = append(samples, diagrams.Varied(r))
	}
	for i, sample := range samples {
		path := fmt.Sprintf("/%d/", i)
		filtered := c.filter(sample.To(c.spy.URL + path + "a"))
		c.add(filtered, func(d renderers.Drawing) {
			assert.False(c, c.spy.WasAsked(path), "it loads:\n%s", filtered)
			assert.False(c, d.LinksTo(c.spy), "it links:\n%s", filtered)
			assert.Zero(c, d.Calls, "it calls:\n%s", filtered)
		})
	}
}

func count(happened bool) int {
	if happened {
		return 1
	}
	return 0
}
