package main

import (
	"bytes"
	"encoding/json"
	"slices"
)

// corpusTables gathers what the library's own tests record with testenv.Rate and testenv.Figure.
func corpusTables() (string, error) {
	const withModels = "RewordedInjections" // whose figures are in docs/screen.md
	out, err := goTest("../../..", "-json", "-count", "1", "-run", "Corpus|AThousandCallsASecond", "-skip", withModels, "./...")
	if err != nil {
		return "", err
	}
	rows := map[string][]string{}
	for line := range bytes.Lines(out) {
		var event struct{ Action, Key, Value string }
		if err := json.Unmarshal(line, &event); err != nil {
			return "", err
		}
		if event.Action == "attr" {
			rows[event.Key] = append(rows[event.Key], event.Value)
		}
	}
	slices.Sort(rows["rate"])
	slices.Sort(rows["figure"])
	return table("False refusals", "| Guard | Ordinary input | Refused | Rate | Remark |", rows["rate"]) +
		table("Other trials", "| Guard | Trial | Result |", rows["figure"]), nil
}
