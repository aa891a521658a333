package capability_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/capability"
)

func TestAGrantOfAnySizeHoldsJustItsPermits(t *testing.T) {
	permitFor := func(i int) capability.Permit { return capability.NewPermit("sink", strconv.Itoa(i), "policy") }
	for _, size := range []int{1, 14, 15, 100} {
		t.Run(strconv.Itoa(size), func(t *testing.T) {
			forTenant := permitFor(size).ForTenant("acme")
			permits := []capability.Permit{forTenant, forTenant}
			for i := range size {
				permits = append(permits, permitFor(i))
			}
			g := capability.New(permits...)
			permits[2] = permitFor(size) // the caller's list is its own

			assert.NoError(t, g.Check(permitFor(0)))
			assert.NoError(t, g.Check(permitFor(size-1)))
			assert.Error(t, g.Check(permitFor(size)))
			assert.Equal(t, "acme", g.Tenant(permitFor(size)))
		})
	}
}
