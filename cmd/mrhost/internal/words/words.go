// Package words writes numbers as people read them, the same way on the terminal
// and in the report.
package words

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// Count returns "1 file" or "1,200 files".
func Count(n int64, noun string) string {
	return humanize.Comma(n) + " " + english.PluralWord(int(min(n, 2)), noun, "")
}

// Percent returns a share from 0 to 1 as "42%". It says 0% only of nothing, and
// 100% only of everything.
func Percent(share float64) string {
	switch {
	case share > 0 && share < 0.01:
		return "<1%"
	case share > 0.99 && share < 1:
		return "99%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// Duration returns "350 ms", "4.2 s", "3 min 5 s" or "2 h 10 min".
func Duration(d time.Duration) string {
	if d > 0 && d < time.Millisecond {
		return "<1 ms"
	}
	if ms := d.Round(time.Millisecond); ms < time.Second {
		return fmt.Sprintf("%d ms", ms.Milliseconds())
	}
	if tenths := d.Round(100 * time.Millisecond); tenths < time.Minute {
		return fmt.Sprintf("%g s", float64(tenths.Milliseconds())/1000)
	}
	if s := d.Round(time.Second); s < time.Hour {
		return twoUnits(int64(s/time.Second), "min", "s")
	}
	return twoUnits(int64(d.Round(time.Minute)/time.Minute), "h", "min")
}

func twoUnits(n int64, large, small string) string {
	if n%60 == 0 {
		return fmt.Sprintf("%d %s", n/60, large)
	}
	return fmt.Sprintf("%d %s %d %s", n/60, large, n%60, small)
}
