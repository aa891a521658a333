package allowlist_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func init() { testenv.Seed() }

func TestSet(t *testing.T) {
	s := allowlist.MustSet("red", "blue")
	got, err := s.Accept("red")
	require.NoError(t, err)
	assert.Equal(t, "red", got)
	assert.Equal(t, []string{"blue", "red"}, s.Values())
	for _, v := range []string{"", "Red", "red ", "re", strings.Repeat("x", 1<<20)} {
		_, err := s.Accept(v)
		assert.Contains(t, testenv.Refused(t, err, sinksafe.CodeNotListed).Error(), "use one of blue, red")
	}
	_, err = allowlist.NewSet()
	require.Error(t, err)
}

func TestMapHidesItsValuesAndKeepsItsOwnCopy(t *testing.T) {
	choices := map[string]string{"price": "unit_cents"}
	m := allowlist.MustMap(choices)
	choices["cost"], m.Names()[0], m.Values()[0] = "margin", "x", "x"

	got, err := m.Accept("price")
	require.NoError(t, err)
	assert.Equal(t, "unit_cents", got)
	_, err = m.Accept("cost")
	require.EqualError(t, err, `"cost" is not a choice; use one of price`)
	_, err = m.Accept("unit_cents")
	testenv.Refused(t, err, sinksafe.CodeNotListed)
}

func TestALongListGivesAShortRefusal(t *testing.T) {
	var values []string
	for i := range 5000 {
		values = append(values, strconv.Itoa(i))
	}
	_, err := allowlist.MustSet(values...).Accept("x")
	assert.Regexp(t, `and \d+ more$`, testenv.Refused(t, err, sinksafe.CodeNotListed).Error())
}

func TestZeroPoliciesRefuse(t *testing.T) {
	for _, accept := range []func(string) (string, error){
		allowlist.Set{}.Accept, allowlist.Map[string]{}.Accept, allowlist.Dir{}.Accept, allowlist.Hosts{}.Accept,
	} {
		_, err := accept("")
		testenv.Refused(t, err, sinksafe.CodeNoProof)
	}
}
