package renderers

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A Host is a server on loopback that answers with an image, and notes what it was asked for.
type Host struct {
	URL string

	mu    sync.Mutex
	paths []string
}

// NewHost starts a host that lasts as long as the test.
func NewHost(t testing.TB) *Host {
	host := new(Host)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host.mu.Lock()
		defer host.mu.Unlock()
		host.paths = append(host.paths, r.URL.Path)
		w.Header().Set("Content-Type", "image/svg+xml")
		_, _ = io.WriteString(w, `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>`)
	}))
	t.Cleanup(server.Close)
	host.URL = server.URL
	return host
}

// WasAsked reports whether any request's path had the prefix.
func (h *Host) WasAsked(prefix string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.ContainsFunc(h.paths, func(path string) bool { return strings.HasPrefix(path, prefix) })
}

// LinksTo reports whether any link names the host's address.
func (d Drawing) LinksTo(h *Host) bool {
	address := strings.TrimPrefix(h.URL, "http://")
	return slices.ContainsFunc(d.Links, func(link string) bool { return strings.Contains(link, address) })
}
