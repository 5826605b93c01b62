package limit

import (
	"net/http/httptest"
	"testing"
)

func TestAdmit(t *testing.T) {
	if !NewBucket(1).Admit(httptest.NewRecorder()) {
		t.Fatal("refused with a token left")
	}
}

func TestTokensLeft(t *testing.T) {
	if left := NewBucket(3).Remaining(); left != 3 {
		t.Fatalf("got %d tokens", left)
	}
}

func TestRefusal(t *testing.T) {
	w := httptest.NewRecorder()
	NewBucket(0).Admit(w)
	if w.Header().Get(headerRetryAfter) == "" {
		t.Fatal("no header")
	}
}
