package main

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zricethezav/gitleaks/v8/detect"

	"github.com/sinksafe/sinksafe/screen"
)

func BenchmarkRedact(b *testing.B) {
	texts, redactor, size := answers(b), screen.MustRedactor(), 0
	peer, err := detect.NewDetectorDefaultConfig()
	require.NoError(b, err)
	for _, a := range texts {
		size += len(a.Markdown)
	}
	inTurns(b, len(texts), func(i int) error {
		_, err := redactor.Redact(texts[i].Markdown)
		return err
	}, func(i int) error {
		peer.DetectString(texts[i].Markdown)
		return nil
	})
	b.ReportMetric(float64(size/len(texts)), "bytes/text")
	b.ReportMetric(float64(len(redactor.Names())), "rules")
	b.ReportMetric(float64(len(peer.Config.Rules)), "peer-rules")
}

// BenchmarkRedactTenfold has a stream of 1 MB beside one of 100 KB, with every detector on.
func BenchmarkRedactTenfold(b *testing.B) {
	opts := []screen.Option{screen.WithDetector(screen.HighEntropy, screen.Flag)}
	for _, d := range []screen.Detector{screen.Emails, screen.Phones, screen.Cards, screen.IBANs, screen.ResidentIDs} {
		opts = append(opts, screen.WithDetector(d, screen.Mask))
	}
	redactor := screen.MustRedactor(opts...)
	for _, c := range [][2]string{
		{"ordinary", answers(b)[0].Markdown}, {"sk", "sk-"}, {"jwt", "eyJ-"}, {"short", "ghp_a1B2c3 "}, {"url", "://a:"}, {"setting", "pwd="},
		{"pem", "-----BEGIN PRIVATE KEY-----"}, {"digits", "4111 "}, {"email", "a."}, {"iban", "DE89 "},
	} {
		streaming := func(size int) func(int) error {
			text := []byte(strings.Repeat(c[1], size/len(c[1])))
			return func(int) error {
				w := redactor.NewWriter(io.Discard)
				for at := 0; at < len(text); at += 16 {
					_, _ = w.Write(text[at:min(at+16, len(text))]) // Close repeats the error
				}
				return w.Close()
			}
		}
		b.Run(c[0], func(b *testing.B) { inTurns(b, 1, streaming(1_000_000), streaming(100_000)) })
	}
}
