package proxy

import (
	"net/http"
	"net/http/httputil"

	"github.com/sinksafe/sinksafe"
	"github.com/sinksafe/sinksafe/internal/refuse"
	"github.com/sinksafe/sinksafe/internal/safehttp"
)

// forward sends on one request of any method, if its URL is listed. It follows no redirect: the
// program does, by another request.
func (p *Proxy) forward(w http.ResponseWriter, req *http.Request) {
	if !req.URL.IsAbs() { // it was sent to a stand-in for the host's loopback
		req.URL.Scheme = "http"
		req.URL.Host = req.Host
	}
	checked, target, err := safehttp.CheckRequest(req, p.origins)
	if err != nil {
		p.answerError(w, err)
		return
	}
	forwarder := httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL = checked.URL // with its query as it was sent
		},
		Transport:      p.sender.Transport(target),
		ModifyResponse: refuseUpgrade,
		ErrorHandler:   func(w http.ResponseWriter, _ *http.Request, err error) { p.answerError(w, err) },
		ErrorLog:       quiet,
	}
	forwarder.ServeHTTP(w, checked)
}

// refuseUpgrade keeps a connection from turning to another protocol, whose requests would go unchecked.
func refuseUpgrade(resp *http.Response) error {
	if resp.StatusCode == http.StatusSwitchingProtocols {
		return refuse.New(sinksafe.CodeUnsupported, "the server switched to another protocol, which only https can carry here")
	}
	return nil
}
