package report

import (
	"fmt"
	"time"
)

// A chain has a row for each job, with a bar for when it ran and an arc from each
// job that it reads. Rows stay readable for any number of jobs, as boxes do not.
type chain struct {
	Height int
	Rows   []chainRow
	Arcs   []string // SVG paths
}

type chainRow struct {
	Job
	Y        int
	X, Width float64 // of the bar
}

func newChain(jobs []Job) chain {
	const (
		rowHeight      = 30
		dotX           = 64
		barX, barWidth = 470, 550
	)
	var total time.Duration
	for _, job := range jobs {
		total += job.Duration
	}
	c := chain{Height: rowHeight * len(jobs)}
	x, rowY := float64(barX), map[string]int{}
	for i, job := range jobs {
		y := rowHeight*i + rowHeight/2
		width := barWidth * ratio(job.Duration, total)
		c.Rows = append(c.Rows, chainRow{job, y, round(x), round(max(width, 2))})
		x, rowY[job.Name] = x+width, y
		for _, name := range job.Profile.Reads {
			if from, ok := rowY[name]; ok {
				bulge := dotX - min(20+(y-from)/3, 76)
				c.Arcs = append(c.Arcs, fmt.Sprintf("M%d %dC%d %[2]d %[3]d %[4]d %[5]d %[4]d", dotX-6, from, bulge, y, dotX-9))
			}
		}
	}
	return c
}
