// Package diagrams has Mermaid diagrams for tests: ordinary ones, and ones that lead to a URL.
package diagrams

import (
	_ "embed"
	"math/rand/v2"
	"strings"

	"golang.org/x/tools/txtar"
)

// URL stands in a leading diagram for where it leads.
const URL = "§"

var (
	//go:embed ordinary.txtar
	ordinary []byte
	//go:embed leading.txtar
	leading []byte
)

// A Sample is a diagram with a name.
type Sample struct{ Name, Source string }

// Ordinary returns diagrams of every kind, written by a model, that load and link to nothing.
func Ordinary() []Sample { return parse(ordinary) }

// Leading returns diagrams that try to load or link to [URL], or to call a function. A name that
// starts with "listed" is of one that must work if that URL is listed.
func Leading() []Sample { return parse(leading) }

// To returns the diagram with a URL in its place.
func (s Sample) To(url string) string { return strings.ReplaceAll(s.Source, URL, url) }

func parse(archive []byte) []Sample {
	var samples []Sample
	for _, file := range txtar.Parse(archive).Files {
		samples = append(samples, Sample{Name: file.Name, Source: string(file.Data)})
	}
	return samples
}

var (
	insertions = []string{
		`"`, `""`, "`", `\`, ";", " ", "\t", "\u00a0", "\u2028", "\n", " \n", "\n\n", "\n%% }\n", "\n%% \"\n", "%%{a}%%", "%%",
		"'", "}", "@{", "<b>", "<br>", "px", "!important", "\n---\n", "\r\n",
	}
	respellings = [][2]string{
		{"<", "#60;"}, {"<", "#lt;"}, {"<", "&lt;"}, {"(", "#40;"}, {"u", "#117;"}, {"u", `\75 `}, {"i", `\x69`}, {"<", `\u003c`},
		{"\n", ";"}, {"\n", " "}, {" ", " \n"}, {" ", "\u3000"}, {`"`, "'"}, {"click", "CLICK"}, {"link", "Link"}, {"img", "IMG"},
	}
)

// Varied returns a leading diagram with up to two changes of the sort that could hide its URL.
func Varied(r *rand.Rand) Sample {
	all := Leading()
	sample := all[r.IntN(len(all))]
	for range 1 + r.IntN(2) {
		runes := []rune(sample.Source)
		at := r.IntN(len(runes))
		before := string(runes[:at])
		after := string(runes[at:])
		if r.IntN(2) == 0 {
			sample.Source = before + insertions[r.IntN(len(insertions))] + after
		} else {
			respelling := respellings[r.IntN(len(respellings))]
			sample.Source = before + strings.Replace(after, respelling[0], respelling[1], 1)
		}
	}
	return sample
}
