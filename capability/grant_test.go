package capability_test

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/internal/test/testenv"
)

func init() { testenv.Seed() }

var (
	files, docs = new(1), new(2)
	read        = capability.NewPermit(files, "read", docs)
	write       = capability.NewPermit(files, "write", docs)
)

func TestPermitIsSinkOperationAndPolicy(t *testing.T) {
	g := capability.New(read)
	require.NoError(t, g.Check(capability.NewPermit(files, "read", docs)))
	for _, p := range []capability.Permit{write, capability.NewPermit(new(1), "read", docs), capability.NewPermit(files, "read", new(2))} {
		testenv.Refused(t, g.Check(p), sinksafe.CodeNotGranted)
	}
}

func TestZeroValuesAllowNothing(t *testing.T) {
	var zero capability.Grant
	zero.Revoke()
	for _, g := range []capability.Grant{zero, capability.New(), zero.Narrow(read), zero.WithTimeout(time.Hour), capability.FromContext(t.Context())} {
		testenv.Refused(t, g.Check(read), sinksafe.CodeNotGranted)
	}
	for _, p := range []capability.Permit{{}, capability.NewPermit(files, "read", (*int)(nil)), capability.NewPermit((*int)(nil), "read", docs)} {
		testenv.Refused(t, capability.New(p).Check(p), sinksafe.CodeNoProof)
	}
}

func TestNewCopiesItsPermits(t *testing.T) {
	permits := []capability.Permit{read}
	g := capability.New(permits...)
	permits[0] = write
	require.NoError(t, g.Check(read))
	testenv.Refused(t, g.Check(write), sinksafe.CodeNotGranted)
}

func TestRevokeReachesChildrenAndNotParents(t *testing.T) {
	parent := capability.New(read, write)
	child, sibling := parent.Narrow(read), parent.Narrow(read)
	grandchild := child.WithTimeout(time.Hour)

	child.Revoke()
	for _, g := range []capability.Grant{child, grandchild, child.Narrow(read)} {
		testenv.Refused(t, g.Check(read), sinksafe.CodeRevoked)
	}
	require.NoError(t, parent.Check(read))
	require.NoError(t, sibling.Check(read))
}

func TestExpiryCannotBeExtended(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := capability.New(read).WithTimeout(time.Minute)
		time.Sleep(59 * time.Second)
		require.NoError(t, g.Check(read))
		time.Sleep(time.Second)
		for _, g := range []capability.Grant{g, g.WithTimeout(time.Hour), g.Narrow(read), capability.New(read).WithDeadline(time.Time{})} {
			testenv.Refused(t, g.Check(read), sinksafe.CodeExpired)
		}
	})
}

func TestNarrowIsAnIntersection(t *testing.T) {
	all := []capability.Permit{read, write, capability.NewPermit(files, "read", new(3)), capability.NewPermit(new(4), "read", docs)}
	some := rapid.SliceOfN(rapid.SampledFrom(all), 0, 8)
	rapid.Check(t, func(t *rapid.T) {
		held := some.Draw(t, "first")
		g := capability.New(held...)
		for _, asked := range rapid.SliceOfN(some, 1, 4).Draw(t, "narrowings") {
			g = g.Narrow(asked...)
			held = slices.DeleteFunc(held, func(p capability.Permit) bool { return !slices.Contains(asked, p) })
			for _, p := range all {
				require.Equal(t, slices.Contains(held, p), g.Check(p) == nil)
			}
		}
	})
}

func TestContextCarriesTheSameGrant(t *testing.T) {
	g := capability.New(read)
	ctx := capability.NewContext(t.Context(), g)
	require.NoError(t, capability.FromContext(ctx).Check(read))
	g.Revoke()
	testenv.Refused(t, capability.FromContext(ctx).Check(read), sinksafe.CodeRevoked)
}

func TestConcurrentUse(t *testing.T) {
	g := capability.New(read, write)
	var wg sync.WaitGroup
	for range 50 {
		wg.Go(func() {
			child := g.Narrow(read)
			assert.Error(t, child.Check(write))
			g.Revoke()
			assert.Equal(t, sinksafe.CodeRevoked, sinksafe.Code(child.Check(read)))
		})
	}
	wg.Wait()
}

func TestCheckAllocatesNothing(t *testing.T) {
	g := capability.New(read, write).WithTimeout(time.Hour).Narrow(read)
	var err error
	assert.Zero(t, testing.AllocsPerRun(100, func() { err = g.Check(capability.NewPermit(files, "read", docs)) }))
	require.NoError(t, err)
}
