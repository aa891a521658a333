package sqlscan

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzScan(f *testing.F) {
	for _, seed := range []string{"a IN (?) # why?", `'\'' ? --?`, "$1 $$ ? $$ {}", "/*! ? */ `?", "--\n?"} {
		f.Add(seed, 0)
	}
	f.Fuzz(func(t *testing.T, query string, slots int) {
		layouts, err := Scan(query, slots)
		if err != nil {
			return
		}
		if len(layouts) == 2 {
			require.NotEqual(t, layouts[0].Values(), layouts[1].Values())
		}
		for _, layout := range layouts {
			require.Equal(t, slots, layout.Slots())
			for _, m := range layout.marks {
				require.Equal(t, m.style.prefix, query[m.start:m.start+len(m.style.prefix)])
			}
		}
	})
}
