package proxy

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/safehttp"
)

// maxRefusals is how many different ones a call is told of.
const maxRefusals = 5

// A Watch gathers what the proxy refuses, or fails to reach, during one call. Calls that run at
// once share the proxy, and so see each other's.
type Watch struct {
	proxy    *Proxy
	refusals []string
}

// Watch starts a watch, which the caller stops.
func (p *Proxy) Watch() *Watch {
	if p == nil {
		return nil
	}
	w := &Watch{proxy: p}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.watches[w] = true
	return w
}

// Stop returns a line for the model on each refusal.
func (w *Watch) Stop() []string {
	if w == nil {
		return nil
	}
	w.proxy.mu.Lock()
	defer w.proxy.mu.Unlock()
	delete(w.proxy.watches, w)
	return w.refusals
}

// report tells every watch of err, unless the program itself has hung up.
func (p *Proxy) report(err error) {
	if errors.Is(err, context.Canceled) {
		return
	}
	line := explain(err)
	p.mu.Lock()
	defer p.mu.Unlock()
	for w := range p.watches {
		if len(w.refusals) < maxRefusals && !slices.Contains(w.refusals, line) {
			w.refusals = append(w.refusals, line)
		}
	}
}

// answerError reports err, and gives it to the program as the response.
func (p *Proxy) answerError(w http.ResponseWriter, err error) {
	p.report(err)
	status := http.StatusBadGateway
	if sinksafe.Code(err) != "" {
		status = http.StatusForbidden
	}
	http.Error(w, explain(err), status)
}

// explain returns words for the model, which name no address that a host resolved to.
func explain(err error) string {
	if rejection, ok := errors.AsType[*sinksafe.Rejection](err); ok {
		return "sandbox: the proxy refused a request: " + rejection.Reason
	}
	return "sandbox: a request through the proxy failed: " + safehttp.DescribeFailure(err)
}
