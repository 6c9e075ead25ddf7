package plan

import (
	"cmp"

	"github.com/zeebo/xxh3"

	"github.com/mrhost/mrhost/internal/input"
	"github.com/mrhost/mrhost/internal/jobfile"
	"github.com/mrhost/mrhost/internal/reduce"
	"github.com/mrhost/mrhost/reader"
)

// A Range is a whole file, or consecutive splits of one.
type Range struct {
	File       int   // an index into Plan.Files
	Start, End int64 // as in reader.Options; both 0 for a whole file
	Split      int64 // the number of its first split; the files of a pack share one
}

// SplitAt returns the split that holds the record at an offset of the range, and
// the last offset in that split.
func (r Range) SplitAt(offset, splitSize int64) (split, end int64) {
	if r.End == 0 {
		return r.Split, 1<<63 - 1
	}
	n := max(offset-r.Start-1, 0) / splitSize
	return r.Split + n, r.Start + (n+1)*splitSize
}

// Cut fills in the map tasks for the plan's files, and returns the number of
// splits.
//
// Splits depend on nothing but the files and split_size, because users can see
// them: each gets its own instance, and its own part file in a map-only job.
// Tasks are stretches of splits, and may depend on anything.
func (p *Plan) Cut(workers int) (splits int64) {
	if p.Trial != nil {
		p.cutTrial()
		return 1
	}
	ranges, splits := numberSplits(p.Files, p.Job.SplitSize)
	var total int64
	for _, file := range p.Files {
		total += cost(file)
	}
	// The same number of equal tasks for each worker, so that all end together.
	rounds := total/p.taskCost()/int64(workers) + 1
	p.Maps = p.group(ranges, total/rounds/int64(workers)+1)
	return splits
}

// cutTrial makes one task of one split, which starts as late as it can.
func (p *Plan) cutTrial() {
	ranges := make([]Range, len(p.Files))
	for i := range ranges {
		ranges[i].File = i
	}
	if first := p.Files[0]; p.Trial.Offset > 1 && reader.Splittable(first.Name) {
		p.Job.SplitSize = first.Size + 1
		ranges[0].Start, ranges[0].End = p.Trial.Offset-1, first.Size+1
	}
	p.Maps = [][]Range{ranges}
}

// maxPack is the most files that share a split.
const maxPack = 4096

// numberSplits returns a range for each file.
func numberSplits(files []input.File, splitSize int64) (ranges []Range, splits int64) {
	packSize := cmp.Or(splitSize, jobfile.DefaultSplitSize)
	var packed int64 // the weight of the open pack; 0 if there is none
	for i, file := range files {
		if splitSize > 0 && file.Size > splitSize && reader.Splittable(file.Name) {
			ranges = append(ranges, Range{File: i, End: file.Size, Split: splits})
			splits += (file.Size + splitSize - 1) / splitSize
			packed = 0
			continue
		}
		weight := max(file.Size, packSize/maxPack, 1)
		if packed == 0 || packed+weight > packSize {
			splits++
			packed = 0
		}
		ranges = append(ranges, Range{File: i, Split: splits - 1})
		packed += weight
		// Packs that ended only when full would all shift when one file is added.
		// Ending them at a hash of the name brings them back into step.
		if packed >= packSize/4 && xxh3.HashString(file.Name)%uint64(packSize/4+1) < uint64(weight) {
			packed = 0
		}
	}
	return ranges, splits
}

// cost estimates the work in a file, in bytes of plain input.
func cost(file input.File) int64 {
	const opening = 1 << 10
	if !reader.Splittable(file.Name) {
		return opening + 4*file.Size
	}
	return opening + file.Size
}

// taskCost returns the most work that a map task should have. Long tasks
// combine better, and short ones balance better.
func (p *Plan) taskCost() int64 {
	if reduce.NewFold(p.Combiner()) != nil {
		return 320 << 20
	}
	return 56 << 20
}

// Combiner returns the built-in that map tasks combine with, if any.
func (p *Plan) Combiner() string {
	if p.Job.Combine.IsModule() || p.Job.Combine.Builtin != "" && p.Job.Combine.Builtin != reduce.Identity {
		return p.Job.Combine.Builtin
	}
	return p.Job.Reduce.Builtin
}

// group deals ranges into tasks of about the given cost, and cuts them at the
// edges of splits to do so.
func (p *Plan) group(ranges []Range, target int64) (tasks [][]Range) {
	size := p.Job.SplitSize
	var task []Range
	room := target
	endTask := func() {
		tasks, task = append(tasks, task), nil
		room = max(room+target, target/2) // carry the error, so that it does not add up
	}
	for i, r := range ranges {
		if room <= 0 && r.Split != ranges[i-1].Split {
			endTask()
		}
		for r.End > 0 {
			splits := max(1, (room+size/2)/size)
			end := r.Start + splits*size
			if end >= r.End {
				break
			}
			task = append(task, Range{r.File, r.Start, end, r.Split})
			room -= end - r.Start
			r.Start, r.Split = end, r.Split+splits
			endTask()
		}
		task = append(task, r)
		room -= cost(p.Files[r.File]) - r.Start
	}
	return append(tasks, task)
}
