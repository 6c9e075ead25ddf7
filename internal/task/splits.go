package task

import (
	"cmp"
	"math"

	"github.com/mrhost/mrhost/internal/input"
	"github.com/mrhost/mrhost/internal/plan"
)

// splits is the feed of a map task. It reads the task's ranges straight through,
// and tells from the marks where one split ends and the next begins:
//
//	for s.begin() {
//		for r := s.peek(); r != nil; r = s.peek() {
//			use(r)
//			s.advance()
//		}
//	}
//	return s.err()
type splits struct {
	plan   *plan.Plan
	ranges []plan.Range // the one being read, and those after it
	file   *input.Open  // nil between ranges

	next      record
	hasNext   bool
	nextSplit int64 // the split of next
	splitEnd  int64 // the last offset in that split
	current   int64 // the split that peek stays in

	records, limit   int64 // read so far, and at most
	warning, failure error
}

func newSplits(p *plan.Plan, ranges []plan.Range) *splits {
	s := &splits{plan: p, ranges: ranges, limit: math.MaxInt64}
	s.advance()
	return s
}

// begin moves on to the next split that has records, if there is one.
func (s *splits) begin() bool {
	s.current = s.nextSplit
	return s.hasNext
}

func (s *splits) peek() *record {
	if !s.hasNext || s.nextSplit != s.current {
		return nil
	}
	return &s.next
}

func (s *splits) advance() {
	if s.records == s.limit {
		s.hasNext = false
		return
	}
	for s.file == nil || !s.file.Next() {
		if s.hasNext = s.nextRange(); !s.hasNext {
			return
		}
	}
	s.records++
	s.next.key, s.next.value, s.next.mark = s.file.Key(), s.file.Value(), s.file.Mark()
	if s.next.mark > s.splitEnd {
		s.nextSplit, s.splitEnd = s.ranges[0].SplitAt(s.next.mark, s.plan.Job.SplitSize)
	}
}

func (s *splits) nextRange() bool {
	if s.file != nil {
		s.failure = s.file.Err()
		s.close()
		s.ranges = s.ranges[1:]
	}
	if s.failure != nil || len(s.ranges) == 0 {
		return false
	}
	r := s.ranges[0]
	s.next.file, s.splitEnd = r.File, -1
	file := &s.plan.Files[r.File]
	opts := file.Options(&s.plan.Job)
	opts.Start, opts.End = r.Start, r.End
	s.file, s.failure = file.Open(opts)
	return s.failure == nil
}

func (s *splits) err() error { return s.failure }

func (s *splits) close() {
	if s.file != nil {
		s.warning = cmp.Or(s.warning, s.file.Warning())
		s.file.Close()
		s.file = nil
	}
}

// oneFile is the part of a feed that lies in one file.
type oneFile struct {
	feed
	file int
}

func (f oneFile) peek() *record {
	if r := f.feed.peek(); r != nil && r.file == f.file {
		return r
	}
	return nil
}
