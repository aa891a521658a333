// Chat serves a page that streams a scripted answer by server-sent events.
//
//	npm install --prefix /tmp/chat katex mermaid@13
//	go run ./examples/chat -modules /tmp/chat/node_modules
//
// The answer has formulas, a footnote, a diagram, Chinese and phone links, and tries to carry
// a customer's address off in an image. The page shows the filtered markdown as it arrives,
// which is what you would give to your own renderer, and then the HTML from Render. It loads
// nothing from another host. Without the packages, formulas and diagrams stay as their source.
package main

import (
	"embed"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sinksafe/sinksafe/allowlist"
	"github.com/sinksafe/sinksafe/capability"
	"github.com/sinksafe/sinksafe/sink"
)

var (
	//go:embed index.html chat.js chat.css
	files embed.FS
	//go:embed answer.md
	answer []byte

	markup = allowlist.MustMarkup(
		allowlist.WithLinks(allowlist.MustHosts("https://docs.example.com")),
		allowlist.WithPhoneLinks("+15550100"),
	)
	pages = sink.NewTemplate()
)

func main() {
	modules := flag.String("modules", "node_modules", "the directory in which npm has put katex and mermaid")
	flag.Parse()

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Open http://%s\n", listener.Addr())
	server := &http.Server{Handler: site(*modules, 15*time.Millisecond), ReadHeaderTimeout: time.Minute}
	log.Fatal(server.Serve(listener))
}

// site serves the page, its libraries, and the answer with a pause before each token.
func site(modules string, pause time.Duration) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	for _, name := range []string{"katex", "mermaid"} {
		dist := http.Dir(filepath.Join(modules, name, "dist"))
		mux.Handle("GET /"+name+"/", http.StripPrefix("/"+name, http.FileServer(dist)))
	}
	mux.HandleFunc("GET /answer", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		if err := reply(w, r, pause); err != nil {
			log.Print(err)
		}
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", markup.ContentSecurityPolicy())
		mux.ServeHTTP(w, r)
	})
}

func reply(w http.ResponseWriter, r *http.Request, pause time.Duration) error {
	grant := capability.New(pages.AllowMarkup(markup))
	stream, err := pages.Stream(r.Context(), grant, events{w, "markdown"}, markup)
	if err != nil {
		return err
	}
	var whole strings.Builder
	both := io.MultiWriter(stream, &whole)
	for token := range slices.Chunk(answer, 4) { // stands in for the model
		time.Sleep(pause)
		if _, err := both.Write(token); err != nil {
			return err
		}
	}
	if err := stream.Close(); err != nil {
		return err
	}
	html, err := markup.Render(whole.String())
	if err != nil {
		return err
	}
	return pages.WriteHTML(r.Context(), grant, events{w, "html"}, html)
}

// events sends each write as one event. As JSON, its line breaks cannot start another.
type events struct {
	w    http.ResponseWriter
	name string
}

func (e events) Write(p []byte) (int, error) {
	data, err := json.Marshal(string(p))
	if err != nil {
		return 0, err
	}
	_, err = fmt.Fprintf(e.w, "event: %s\ndata: %s\n\n", e.name, data)
	if err != nil {
		return 0, err
	}
	return len(p), http.NewResponseController(e.w).Flush()
}
