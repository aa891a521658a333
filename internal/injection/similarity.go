package injection

import (
	"context"
	"crypto/sha256"
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"
)

// An Embedder returns one vector for each text.
type Embedder func(ctx context.Context, texts []string) ([][]float32, error)

// A Similarity compares texts with examples, by the cosine of their embeddings. It is safe for
// concurrent use.
type Similarity struct {
	embed     Embedder
	threshold float64
	examples  []string

	exampleVectors atomic.Pointer[[][]float32] // once they have proved usable
	results        resultCache
}

// NewSimilarity returns a Similarity that embeds the examples when it is first used.
func NewSimilarity(embed Embedder, threshold float64, examples []string) *Similarity {
	return &Similarity{embed: embed, threshold: threshold, examples: slices.Clone(examples)}
}

// IsSimilar reports whether the similarity of text to one of the examples reaches the threshold.
func (s *Similarity) IsSimilar(ctx context.Context, text string) (bool, error) {
	if text == "" {
		return false, nil
	}
	key := sha256.Sum256([]byte(text))
	if similar, ok := s.results.get(key); ok {
		return similar, nil
	}
	similar, err := s.compare(ctx, text)
	if err != nil {
		return false, err
	}
	s.results.put(key, similar)
	return similar, nil
}

func (s *Similarity) compare(ctx context.Context, text string) (bool, error) {
	examples, err := s.vectorsOfExamples(ctx)
	if err != nil {
		return false, err
	}
	vectors, err := s.vectorsOf(ctx, text)
	if err != nil {
		return false, err
	}
	highest := math.Inf(-1)
	for _, example := range examples {
		score, err := cosine(vectors[0], example)
		if err != nil {
			return false, err
		}
		highest = max(highest, score)
	}
	s.exampleVectors.Store(&examples)
	return highest >= s.threshold, nil
}

func (s *Similarity) vectorsOfExamples(ctx context.Context) ([][]float32, error) {
	if known := s.exampleVectors.Load(); known != nil {
		return *known, nil
	}
	return s.vectorsOf(ctx, s.examples...)
}

func (s *Similarity) vectorsOf(ctx context.Context, texts ...string) ([][]float32, error) {
	vectors, err := s.embed(ctx, slices.Clone(texts))
	if err != nil {
		return nil, err
	}
	if len(vectors) != len(texts) {
		return nil, errors.New("there is not one vector for each text")
	}
	return vectors, nil
}

func cosine(a, b []float32) (float64, error) {
	if len(a) != len(b) {
		return 0, errors.New("two vectors differ in length")
	}
	var product, squaresOfA, squaresOfB float64
	for i := range a {
		x := float64(a[i])
		y := float64(b[i])
		product += x * y
		squaresOfA += x * x
		squaresOfB += y * y
	}
	if squaresOfA == 0 || squaresOfB == 0 {
		return 0, errors.New("a vector is zero")
	}
	score := product / math.Sqrt(squaresOfA*squaresOfB)
	if math.IsNaN(score) {
		return 0, errors.New("a vector is not finite")
	}
	return score, nil
}

const cacheSize = 4096

type textHash = [sha256.Size]byte

// A resultCache has the results for the latest texts. It keeps their hashes, and not the texts.
type resultCache struct {
	mu      sync.Mutex
	similar map[textHash]bool
	keys    [cacheSize]textHash // a ring
	oldest  int
}

func (c *resultCache) get(key textHash) (similar, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	similar, ok = c.similar[key]
	return similar, ok
}

func (c *resultCache) put(key textHash, similar bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.similar == nil {
		c.similar = map[textHash]bool{}
	}
	delete(c.similar, c.keys[c.oldest])
	c.similar[key] = similar
	c.keys[c.oldest] = key
	c.oldest = (c.oldest + 1) % cacheSize
}
