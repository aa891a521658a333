package mermaid_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/internal/mermaid"
)

// placesForKeys have § where a key and its value go.
var placesForKeys = map[string]string{
	"front matter":              "---\nconfig:\n  §\n---\ngraph TD",
	"a directive":               "%%{init: {§}}%%\ngraph TD",
	"metadata":                  "graph TD\nA@{ § }",
	"metadata after a label":    "graph TD\nA@{ label: \"a }\", § }",
	"metadata after it is lost": "graph TD\nA@{ label: \"it's\" }\nB@{\n§\n}",
}

func TestAnUnknownKeyTakesNothingActive(t *testing.T) {
	values := []string{"https://spy.example/a", "//spy", "https:spy", "spy.example", "/exit", "javascript:a", "<b>a</b>", "a; top: 0", "a{top:0}"}
	for name, place := range placesForKeys {
		t.Run(name, func(t *testing.T) {
			for _, value := range values {
				for _, pair := range []string{`logo: "` + value + `"`, `'logo' : '` + value + `'`} {
					assert.NotContains(t, mermaid.Filter(docs, strings.Replace(place, "§", pair, 1)), "logo", pair)
				}
			}
			for _, pair := range []string{"logo:\n  //spy", `logo: ["a", "//spy"]`, "? logo\n: //spy", "logo: |\n  //spy", "# title: \" label: \"\nlogo: //spy"} {
				assert.NotContains(t, mermaid.Filter(docs, strings.Replace(place, "§", pair, 1)), "//spy", pair)
			}
		})
	}
}

func TestAnUnknownKeyTakesWordsNumbersAndColours(t *testing.T) {
	for name, place := range placesForKeys {
		t.Run(name, func(t *testing.T) {
			for _, value := range []string{"true", "-0.5", `"1.5em"`, `"100%"`, `'#f00, #0f0'`, "rgba(0, 0, 0, .5)", `["#f00", "red"]`, `"手绘"`, `{"a":1}`} {
				source := strings.Replace(place, "§", "novel: "+value, 1)
				assert.Equal(t, source, mermaid.Filter(docs, source))
			}
		})
	}
}

func TestKnownKeysKeepTheirText(t *testing.T) {
	for _, source := range []string{
		"---\nconfig:\n  layout: elk.stress\n  fontFamily: \"'Noto Sans', serif\"\n  gantt:\n    axisFormat: '%m/%d %H:%M'\n---\ngantt",
		"---\nconfig:\n  themeCSS: |\n    /* nodes */\n    .node:hover rect {\n      fill: #eee;\n      stroke:red;\n    }\n---\ngraph TD",
		"graph TD\nA@{ shape: doc, label: \"GET https://api.example/a; b: c/d\" } --> B(a/b)",
		"graph TD\nA@{ label: \"in/out\n  and/or (both)\" }",
		"graph TD\nA@{ label: \"it's\" } --> B(a/b):::c\nstyle B fill:red;\nC e1@--> D@{ shape: cyl }",
	} {
		assert.Equal(t, source, mermaid.Filter(docs, source))
	}
}
