package gate_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/sinksafe/sinksafe/gate"
	"github.com/sinksafe/sinksafe/internal/test/gatetest"
)

func TestAConversationsIdentityCanBeReadButNotChanged(t *testing.T) {
	shop := gatetest.NewShop(gatetest.Policy)
	alice := gate.Identity{Principal: "alice", Roles: []string{"agent"}, Conversation: "1"}
	conv := shop.Begin(alice, shop.Grant)

	conv.Identity().Roles[0] = "admin"

	assert.Equal(t, alice, conv.Identity())
	assert.Zero(t, gate.Conversation{}.Identity())
}
