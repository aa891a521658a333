package main

import (
	"cmp"
	"errors"
	"flag"
	"os"
	"strings"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/gate/provenance"
)

const standardInput = "-"

// settings are what the command line chooses.
type settings struct {
	rules      gate.Policy
	provenance provenance.Policy
	logFile    string
}

func parseFlags(args []string) (*settings, error) {
	s := &settings{
		rules:      gate.MustPolicy(gate.Allow("*")),
		provenance: provenance.Policy{Tools: map[string]provenance.Tool{}},
	}
	flags := flag.NewFlagSet("replay", flag.ContinueOnError)
	flags.Func("policy", "a `file` of the gate's rules; without one, they allow every call", s.readRules)
	flags.Func("domains", "the organisation's domains, separated by commas", s.addDomains)
	for _, trait := range toolTraits {
		flags.Func(trait.flag, "tools that "+trait.usage+", separated by commas", func(list string) error {
			s.markTools(list, trait.set)
			return nil
		})
	}
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if flags.NArg() > 1 {
		return nil, errors.New("give one file, after the flags")
	}
	s.logFile = cmp.Or(flags.Arg(0), standardInput)
	return s, nil
}

// toolTraits are the flags that each take a list of tools.
var toolTraits = []struct {
	flag, usage string
	set         func(*provenance.Tool)
}{
	{"trusted", "return only your own records", func(t *provenance.Tool) { t.Trusted = true }},
	{"no-destinations", "have no destinations", func(t *provenance.Tool) { t.NoDestinations = true }},
	{"destructive", "always need confirming", func(t *provenance.Tool) { t.Destructive = true }},
	{"private", "read private data", func(t *provenance.Tool) { t.ReadsPrivate = true }},
	{"untrusted", "take in untrusted content", func(t *provenance.Tool) { t.ReadsUntrusted = true }},
	{"outward", "send outward", func(t *provenance.Tool) { t.SendsOutward = true }},
}

func (s *settings) readRules(name string) error {
	file, err := os.ReadFile(name) //nolint:gosec // the operator names it
	if err != nil {
		return err
	}
	s.rules, err = gate.ParsePolicy(file)
	return err
}

func (s *settings) addDomains(list string) error {
	s.provenance.Domains = append(s.provenance.Domains, splitList(list)...)
	return nil
}

func (s *settings) markTools(list string, set func(*provenance.Tool)) {
	for _, name := range splitList(list) {
		tool := s.provenance.Tools[name]
		set(&tool)
		s.provenance.Tools[name] = tool
	}
}

// splitList splits at commas and spaces.
func splitList(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }
