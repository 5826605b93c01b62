package limit

import "net/http"

const headerRetryAfter = "Retry-After"

// Bucket admits one request for each token.
type Bucket struct{ tokens int }

func NewBucket(tokens int) *Bucket { return &Bucket{tokens: tokens} }

func (b *Bucket) Remaining() int { return b.tokens }

func (b *Bucket) Admit(w http.ResponseWriter) bool {
	if b.tokens == 0 {
		w.Header().Set(headerRetryAfter, "1")
		w.WriteHeader(http.StatusTooManyRequests)
		return false
	}
	b.tokens--
	return true
}
