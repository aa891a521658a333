package gateway

import (
	"context"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sinksafe/sinksafe/internal/must"
	"github.com/sinksafe/sinksafe/internal/test/gatewaytest"
	"github.com/sinksafe/sinksafe/internal/test/redistest"
)

var loadLength = flag.Duration("load", 3*time.Second, "how long TestLoad keeps each gateway busy")

const (
	clientCount = 200
	tokenCount  = 10
	// callsPerSession is how soon a client leaves, and connects again.
	callsPerSession = 60

	// Each account is sent twice the payments that its budget has room for.
	centsPerPayment    = 10
	centsPerAccount    = 100
	paymentsPerAccount = 2 * centsPerAccount / centsPerPayment
	// bytesPerCounter is what the memory store keeps for an account.
	bytesPerCounter = 500
)

// loadFile has an upstream that is killed, and one that each edition of the file starts anew.
func loadFile(store string, edition int) string {
	var tokens []string
	for n := range tokenCount {
		tokens = append(tokens, fmt.Sprintf("{principal: user%d, env: TOKEN_%[1]d}", n))
	}
	return store + fmt.Sprintf(`version: 1
http: {listen: '127.0.0.1:0', tokens: [%s]}
servers:
  - {name: steady, command: [MOCK], dir: steady, env: [{EDITION: "%d"}]}
  - {name: flaky, command: [MOCK], dir: flaky}
screen: {}
rules:
  - {id: edition-%[2]d, effect: allow, tools: ["*__echo", "*__pay"]}
budgets:
  - {id: account, tools: ["*__pay"], sum: cents, per: arguments.account, max: %d, window: 24h, message: The account is empty.}
`, strings.Join(tokens, ", "), edition, centsPerAccount)
}

func tokenOf(client int) string { return fmt.Sprint(token, client%tokenCount) }

func TestLoad(t *testing.T) {
	program := gatewaytest.BuildWithProbe(t, "cmd/sinksafe")
	t.Run("with the memory store", func(t *testing.T) { newLoad(t, program, "", 1).check() })
	t.Run("with Redis and two replicas", func(t *testing.T) {
		socket := redistest.Start(t, redistest.Durable...).Options().Addr
		t.Setenv("REDIS_URL", "unix://"+socket+"?pool_size=10")
		newLoad(t, program, "redis: {env: REDIS_URL, namespace: load}\n", 2).check()
	})
}

// A replica is a gateway that was built with the probe.
type replica struct {
	gatewaytest.Probe
	URL string
}

// A load is many clients on the replicas of one file.
type load struct {
	t        *testing.T
	site     *gatewaytest.Site
	store    string
	replicas []replica

	calls, payments atomic.Int64
	editions, kills int

	mu     sync.Mutex
	ends   map[string]int  // how many calls ended in each way
	isPaid map[string]bool // the payments that clients were told had succeeded
}

func newLoad(t *testing.T, program, store string, replicas int) *load {
	site := gatewaytest.NewSite(t, loadFile(store, 0))
	site.Program = program
	for n := range tokenCount {
		site.Env = append(site.Env, fmt.Sprintf("TOKEN_%d=%s", n, tokenOf(n)))
	}
	site.Put("steady/ledger", "")
	site.Put("flaky/ledger", "")
	site.Pinned()
	require.NoError(t, os.Remove(site.Path("flaky/pid"))) // that of pin's own upstream, which has ended

	l := &load{t: t, site: site, store: store, ends: map[string]int{}, isPaid: map[string]bool{}}
	for range replicas {
		log := new(gatewaytest.Log)
		server := gatewaytest.Listen(t, site.Command("serve"), log)
		l.replicas = append(l.replicas, replica{gatewaytest.Probe{Process: server.Process, Log: log}, server.URL})
		t.Cleanup(func() { _, _ = site.Log.Write([]byte(log.Tail())) })
	}
	return l
}

func (l *load) check() {
	for range 2 { // which fills the caches and pools; a gateway holds more after a second reload, and then no more
		l.run(time.Second)
	}
	var before []gatewaytest.Holdings
	for _, r := range l.replicas {
		before = append(before, r.AtRest(l.t))
	}

	l.run(*loadLength)
	accounts := l.checkLedgers()
	l.t.Logf("%d calls, %d kills, %d reloads and as many broken files: %v", l.calls.Load(), l.kills, l.editions, l.ends)
	for i, r := range l.replicas {
		after := r.AtRest(l.t)
		l.t.Logf("replica %d held %v before, and %v after", i, before[i], after)
		assert.Empty(l.t, after.GrownSince(before[i], accounts*bytesPerCounter))
	}
}

// run keeps the clients busy for a time, and at least until one kill and one reload are done.
func (l *load) run(length time.Duration) {
	ctx, stop := context.WithCancel(l.t.Context())
	var clients sync.WaitGroup
	for n := range clientCount {
		clients.Go(func() {
			for ctx.Err() == nil && !l.t.Failed() {
				l.converse(ctx, n)
			}
		})
	}

	end := time.Now().Add(length)
	var troubles sync.WaitGroup
	troubles.Go(func() { repeat(end, length/25, l.killFlaky) })
	troubles.Go(func() { repeat(end, length/100, l.reload) })
	troubles.Wait()
	stop()
	clients.Wait()
	l.awaitFlaky()
	gatewaytest.Connections.CloseIdleConnections()
}

func repeat(end time.Time, pause time.Duration, do func()) {
	for isFirst := true; isFirst || time.Now().Before(end); isFirst = false {
		time.Sleep(pause)
		do()
	}
}

// killFlaky ends one process of that upstream's, once there is one that it has not ended yet.
func (l *load) killFlaky() {
	var started []string
	isRunning := func() bool {
		notes, _ := os.ReadFile(l.site.Path("flaky/pid"))
		started = strings.Fields(string(notes))
		return len(started) > l.kills
	}
	require.Eventually(l.t, isRunning, gatewaytest.Patience, gatewaytest.Tick)
	require.NoError(l.t, syscall.Kill(must.Get(strconv.Atoi(started[l.kills])), syscall.SIGKILL))
	l.kills++
}

// reload writes a broken file, and then a new edition.
func (l *load) reload() {
	l.editions++
	file := loadFile(l.store, l.editions)
	l.rewrite(strings.Replace(file, "budgets:", "bad_key:", 1), "the old policy stays")
	l.rewrite(file, "the file was reloaded")
}

func (l *load) rewrite(file, logged string) {
	l.site.Write(file)
	for _, r := range l.replicas {
		require.Eventually(l.t, func() bool { return r.Log.Count(logged) >= l.editions }, gatewaytest.Patience, gatewaytest.Tick)
	}
}

func (l *load) awaitFlaky() {
	for _, r := range l.replicas {
		client := gatewaytest.Dial(l.t, r.URL, tokenOf(0), gatewaytest.WithSessions)
		isBack := func() bool { return client.Call("flaky__echo", object("text", "back")) == "back" }
		require.Eventually(l.t, isBack, gatewaytest.Patience, gatewaytest.Tick)
		require.NoError(l.t, client.Close())
	}
}

// converse is one session of one client.
func (l *load) converse(ctx context.Context, n int) {
	version := []string{gatewaytest.WithSessions, gatewaytest.Sessionless}[n%2]
	transport := gatewaytest.Over(l.replicas[n/2%len(l.replicas)].URL, tokenOf(n/4))
	listening := &mcp.ClientOptions{ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {}}
	client, err := gatewaytest.Open(l.t, transport, version, listening)
	if !assert.NoError(l.t, err) {
		return
	}
	defer client.Close()

	assert.Len(l.t, client.Names(), 4)
	for i := 0; i < callsPerSession && ctx.Err() == nil; i++ {
		upstream := []string{"steady", "flaky"}[(n+i)%2]
		if (n+i)%3 == 0 {
			l.pay(client, upstream)
		} else {
			text := fmt.Sprint("call", l.calls.Add(1))
			l.record(upstream, client.Call(upstream+"__echo", object("text", text)), text)
		}
	}
}

func (l *load) pay(client gatewaytest.Client, upstream string) {
	text := fmt.Sprint("call", l.calls.Add(1))
	account := fmt.Sprint("account", l.payments.Add(1)/paymentsPerAccount)
	entry := fmt.Sprint(text, " ", account, " ", centsPerPayment)
	reply := client.Call(upstream+"__pay", object("text", text, "account", account, "cents", centsPerPayment))

	l.record(upstream, reply, entry)
	if reply == entry {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.isPaid[entry] = true
	}
}

// record fails unless a call got its own answer, or a refusal that has a cause.
func (l *load) record(upstream, reply, answer string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case reply == answer:
		l.ends["answered"]++
	case strings.Contains(reply, "The account is empty."):
		l.ends["over budget"]++
	case upstream == "flaky" && strings.Contains(reply, "may or may not have run"):
		l.ends["cut off by a kill"]++
	case upstream == "flaky" && strings.Contains(reply, "is not available"):
		l.ends["upstream down"]++
	default:
		l.t.Errorf("%s, to %s, got: %s", answer, upstream, reply)
	}
}

// checkLedgers holds what the upstreams have done to the budget, and returns the number of accounts.
func (l *load) checkLedgers() int {
	spent := map[string]int{}
	isNoted := map[string]bool{}
	for line := range strings.Lines(l.site.Read("steady/ledger") + l.site.Read("flaky/ledger")) {
		entry := strings.TrimSpace(line)
		assert.False(l.t, isNoted[entry], "%s ran twice", entry)
		isNoted[entry] = true
		spent[strings.Fields(entry)[1]] += centsPerPayment
	}
	for entry := range l.isPaid {
		assert.True(l.t, isNoted[entry], "%s never ran", entry)
	}
	emptied := 0
	for account, cents := range spent {
		assert.LessOrEqual(l.t, cents, centsPerAccount, account)
		if cents == centsPerAccount {
			emptied++
		}
	}
	assert.Positive(l.t, l.ends["over budget"])
	l.t.Logf("%d payments ran, and %d of %d accounts were spent to the cent", len(isNoted), emptied, len(spent))
	return len(spent)
}
