package task

import (
	"math"
	"os"

	"github.com/mrhost/mrhost/internal/input"
	"github.com/mrhost/mrhost/internal/plan"
	"github.com/mrhost/mrhost/reader"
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
	file   *inputFile   // nil between ranges

	next      record
	hasNext   bool
	nextSplit int64 // the split of next
	splitEnd  int64 // the last offset in that split
	current   int64 // the split that peek stays in

	records, limit int64 // read so far, and at most
	failure        error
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
	s.file, s.failure = openInput(s.plan, r, s.plan.Files[r.File].Format)
	return s.failure == nil
}

func (s *splits) err() error { return s.failure }

func (s *splits) close() {
	if s.file != nil {
		s.file.close()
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

// An inputFile is an open range of a file.
type inputFile struct {
	*reader.Reader
	file *os.File
}

func openInput(p *plan.Plan, r plan.Range, format reader.Format) (*inputFile, error) {
	f := p.Files[r.File]
	file, err := os.Open(f.Path)
	if err != nil {
		return nil, input.Unreadable(f.Name, err)
	}
	records, err := reader.Open(f.Name, file, f.Size, reader.Options{
		Format:    format,
		Separator: p.Job.RecordSeparator,
		MaxRecord: int(p.Job.MaxRecord),
		Start:     r.Start,
		End:       r.End,
	})
	if err != nil {
		_ = file.Close() // it was only read
		return nil, err
	}
	return &inputFile{records, file}, nil
}

func (f *inputFile) close() {
	f.Close()
	_ = f.file.Close() // it was only read
}
