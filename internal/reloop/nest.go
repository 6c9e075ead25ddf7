package reloop

import "slices"

// maxNesting bounds the loops within loops, and with them the time that a
// function of any shape takes.
const maxNesting = 24

// A nester writes a function's segments as nested loops. The units of the
// function, and those of each loop, follow each other as:
//
//	block ... block        // one for each unit: to leave it is to enter the unit
//	  if pc != 0: br_table
//	end; unit 0 ... end; unit n
//
// A loop is entered at its first member, the header. To reach another member from
// outside, as a resumed function does, pc names it until it is there.
type nester struct {
	*function
	loops   finder
	depth   int     // the blocks that are open
	labels  []label // for each segment, how to reach it from here
	tooDeep bool
}

type label struct {
	depth    int  // of the block to leave, or the loop to repeat
	indirect bool // whether that leads only to a loop round the segment
}

// nest returns the function's new body, which is good until the next call.
func (f *function) nest() (body []byte, ok bool) {
	n := nester{function: f, labels: make([]label, len(f.segments))}
	n.loops = finder{segments: f.segments, low: make([]int, len(f.segments))}
	all := make([]int, len(f.segments))
	for i := range all {
		all[i] = i
	}
	f.out = append(appendUint(f.out[:0], f.groups+1), f.locals...)
	f.out = append(append(f.out, byte(f.code.locals), i32), f.start...) // the shadows
	n.region(unit{members: all}, 0)
	f.out = append(f.out, f.end...)
	return f.out, !n.tooDeep
}

// region writes the whole function, or a loop.
func (n *nester) region(r unit, nesting int) {
	if n.tooDeep = n.tooDeep || nesting > maxNesting; n.tooDeep {
		return
	}
	header, repeat := r.members[0], unwind
	if r.loop {
		repeat = header
		n.open(opLoop)
	}
	top, units := n.depth, n.loops.units(r.members, repeat)
	for _, u := range slices.Backward(units) {
		n.open(opBlock)
		for i, member := range u.members {
			n.labels[member] = label{n.depth, i > 0}
		}
	}
	n.dispatch(r.members)
	n.branch(branch{op: opBr, target: header})
	if r.loop {
		n.labels[header] = label{depth: top}
	}
	for _, u := range units {
		if n.close(); u.loop {
			n.region(u, nesting+1)
		} else {
			n.segment(u.members[0])
		}
	}
	if r.loop {
		n.close()
	}
	n.out = append(n.out, opUnreachable)
}

func (n *nester) open(op byte) {
	n.out = append(n.out, op, void)
	n.depth++
}

func (n *nester) close() {
	n.out = append(n.out, opEnd)
	n.depth--
}

// dispatch writes the switch that takes a pc to its unit, if any member but the
// first can be entered.
func (n *nester) dispatch(members []int) {
	least, most := maxPCs, 0
	for _, i := range members[1:] {
		if s := &n.segments[i]; s.entered {
			least, most = min(least, s.firstPC), max(most, s.lastPC)
		}
	}
	if least > most {
		return
	}
	n.out = append(n.out, opLocalGet, pcLocal)
	n.open(opIf)
	// Any other pc is the header's, and only leaves the if.
	table := make([]int, most-least+2)
	for _, i := range members[1:] {
		for s, pc := &n.segments[i], n.segments[i].firstPC; s.entered && pc <= s.lastPC; pc++ {
			table[pc-least] = n.depth - n.labels[i].depth
		}
	}
	n.out = append(appendConst(append(n.out, opLocalGet, pcLocal), least), opI32Sub, opBrTable)
	n.out = appendUint(n.out, len(table)-1)
	for _, label := range table {
		n.out = appendUint(n.out, label)
	}
	n.close()
}

func (n *nester) segment(i int) {
	s := &n.segments[i]
	if s.entered {
		n.setPC(0)
	}
	from := s.from
	for _, b := range s.branches {
		n.out, from = append(n.out, n.code.bytes[from:b.at]...), b.at
		n.branch(b)
	}
	n.out = append(append(n.out, n.code.bytes[from:s.to]...), opUnreachable)
}

func (n *nester) branch(b branch) {
	if b.op == opBrIf { // wazero joins a comparison with an if, and seldom with a br_if
		n.open(opIf)
		defer n.close()
	}
	to := label{} // the outermost block, to unwind
	if b.target != unwind {
		to = n.labels[b.target]
	}
	if to.indirect {
		// The loop is still to be written, so its switch will have the segment.
		n.segments[b.target].entered = true
		n.setPC(n.segments[b.target].lastPC)
	}
	n.out = appendUint(append(n.out, opBr), n.depth+b.depth-to.depth)
}

func (n *nester) setPC(pc int) {
	n.out = append(appendConst(n.out, pc), opLocalSet, pcLocal)
}
