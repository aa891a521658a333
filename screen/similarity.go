package screen

import (
	"context"
	"crypto/sha256"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

const cacheSize = 4096

// An Embedder returns one vector for each text.
type Embedder func(ctx context.Context, texts []string) ([][]float32, error)

// WithSimilarity finds text whose cosine similarity to one of the examples reaches the
// threshold. What threshold is right depends on your model, so measure it. The examples are
// embedded at the first check, and the results for the last 4,096 texts are kept by hash.
func WithSimilarity(action Action, embed Embedder, threshold float64, examples ...string) CheckOption {
	s := &similarity{embed: embed, threshold: threshold, examples: slices.Clone(examples), cache: map[[sha256.Size]byte]bool{}}
	return CheckOption{func(c *checks) error {
		if inRange := threshold > 0 && threshold <= 1; !inRange || embed == nil || len(examples) == 0 || c.steps[similarityStep].finds != nil {
			return errors.New("screen: similarity is given once, with an embedder, examples, and a threshold above 0 and up to 1")
		}
		c.steps[similarityStep] = step{"similarity", action, s.finds}
		return nil
	}}
}

type similarity struct {
	embed     Embedder
	threshold float64
	examples  []string
	vectors   atomic.Pointer[[][]float32] // of the examples

	mu     sync.Mutex
	cache  map[[sha256.Size]byte]bool
	keys   [cacheSize][sha256.Size]byte // a ring
	oldest int
}

func (s *similarity) finds(ctx context.Context, text string) (bool, error) {
	key := sha256.Sum256([]byte(text))
	s.mu.Lock()
	similar, cached := s.cache[key]
	s.mu.Unlock()
	if cached || text == "" {
		return similar, nil
	}
	similar, err := s.compare(ctx, text)
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.cache, s.keys[s.oldest])
		s.cache[key], s.keys[s.oldest], s.oldest = similar, key, (s.oldest+1)%cacheSize
	}
	return similar, err
}

func (s *similarity) compare(ctx context.Context, text string) (similar bool, err error) {
	examples := s.vectors.Load()
	if examples == nil {
		examples = new([][]float32)
		if *examples, err = s.vectorsOf(ctx, s.examples...); err != nil {
			return false, err
		}
	}
	vectors, err := s.vectorsOf(ctx, text)
	if err != nil {
		return false, err
	}
	for _, example := range *examples {
		score := cosine(vectors[0], example)
		if math.IsNaN(score) {
			return false, errors.New("a vector is zero, is not finite, or has another length")
		}
		similar = similar || score >= s.threshold
	}
	s.vectors.Store(examples) // now that they have proved usable
	return similar, nil
}

func (s *similarity) vectorsOf(ctx context.Context, texts ...string) ([][]float32, error) {
	vectors, err := s.embed(ctx, slices.Clone(texts))
	if err == nil && len(vectors) != len(texts) {
		err = errors.New("there is not one vector for each text")
	}
	return vectors, err
}

func cosine(a, b []float32) float64 {
	if len(a) != len(b) {
		return math.NaN()
	}
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	return ab / math.Sqrt(aa*bb)
}
