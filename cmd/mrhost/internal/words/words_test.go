package words

import (
	"testing"
	"time"
)

func TestWords(t *testing.T) {
	for _, c := range [][2]string{
		{Count(0, "file"), "0 files"},
		{Count(1, "retry"), "1 retry"},
		{Count(1200, "retry"), "1,200 retries"},
		{Percent(0), "0%"},
		{Percent(0.001), "<1%"},
		{Percent(0.999), "99%"},
		{Percent(1), "100%"},
		{Duration(time.Microsecond), "<1 ms"},
		{Duration(350 * time.Millisecond), "350 ms"},
		{Duration(999900 * time.Microsecond), "1 s"},
		{Duration(4230 * time.Millisecond), "4.2 s"},
		{Duration(59970 * time.Millisecond), "1 min"},
		{Duration(185 * time.Second), "3 min 5 s"},
		{Duration(130*time.Minute + 10*time.Second), "2 h 10 min"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
