package collector

import (
	"encoding/binary"
	"iter"
	"math"
	"math/bits"

	"github.com/mrhost/mrhost/internal/keys"
)

// sort orders the index by partition, key and order of arrival. It is a radix
// sort in place, so it needs no memory beside the ring, and no order of the
// input makes it slow. It looks at the keys themselves only to tell apart
// those whose prefixes are equal.
func (s *Spill) sort() {
	const partitionMask = math.MaxUint64 &^ offsetMask
	radixSort(s.index, ref, partitionMask)
	for partition := range ties(s.index, ref, partitionMask) {
		s.sortKeys(partition, 0)
	}
}

// sortKeys sorts entries whose keys agree in their first depth bytes, and
// whose prefixes hold the bytes after those.
func (s *Spill) sortKeys(index []entry, depth int) {
	radixSort(index, prefix, math.MaxUint64)
	for tie := range ties(index, prefix, math.MaxUint64) {
		if !keys.Incomplete(tie[0][prefix]) {
			radixSort(tie, ref, offsetMask)
			continue
		}
		// Skip all that these keys share at once, or a common start of 40
		// bytes would take six rounds.
		next := depth + keys.PrefixBytes
		shared := s.key(tie[0])[next:]
		for i := 1; i < len(tie) && len(shared) > 0; i++ {
			shared = shared[:commonLength(shared, s.key(tie[i])[next:])]
		}
		next += len(shared)
		for i := range tie {
			tie[i][prefix] = keys.Prefix(s.key(tie[i])[next:])
		}
		s.sortKeys(tie, next)
	}
}

// ties yields each stretch of two or more entries that agree in the masked
// bits of a word.
func ties(index []entry, word int, mask uint64) iter.Seq[[]entry] {
	return func(yield func([]entry) bool) {
		for i, j := 0, 0; i < len(index); i = j {
			for j = i + 1; j < len(index) && (index[i][word]^index[j][word])&mask == 0; {
				j++
			}
			if j-i > 1 && !yield(index[i:j]) {
				return
			}
		}
	}
}

func commonLength(a, b []byte) int {
	n, i := min(len(a), len(b)), 0
	for i+8 <= n && binary.LittleEndian.Uint64(a[i:]) == binary.LittleEndian.Uint64(b[i:]) {
		i += 8
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return i
}

// smallSort is the length below which insertion beats a radix pass.
const smallSort = 48

// radixSort orders entries by the masked bits of one word. It is not stable.
// Each pass takes the eight bits from the highest in which entries differ, so
// it recurses at most eight deep.
func radixSort(index []entry, word int, mask uint64) {
	word &= 1 // spares the bounds checks
	if len(index) < smallSort {
		insertionSort(index, word, mask)
		return
	}
	var differ uint64
	for i := range index {
		differ |= index[i][word] ^ index[0][word]
	}
	if differ &= mask; differ == 0 {
		return
	}
	shift := uint(max(0, bits.Len64(differ)-8)) & 63
	digits := uint8(mask >> shift)

	var next, end [256]int // the part of each bucket that is not in place yet
	for i := range index {
		end[uint8(index[i][word]>>shift)&digits]++
	}
	for b, sum := 0, 0; b < len(end); b++ {
		next[b] = sum
		sum += end[b]
		end[b] = sum
	}
	// Each swap puts one entry in its place. Following a displaced entry to its
	// own place would make every cache miss wait for the one before; sweeping on
	// and coming back lets them overlap.
	for unfinished := true; unfinished; {
		unfinished = false
		for b := range end {
			for i := next[b]; i < end[b]; i++ {
				to := &next[uint8(index[i][word]>>shift)&digits]
				index[i], index[*to] = index[*to], index[i]
				*to++
			}
			unfinished = unfinished || next[b] < end[b]
		}
	}

	if differ&(1<<shift-1) == 0 {
		return
	}
	start := 0
	for _, end := range &end {
		if end-start > 1 {
			radixSort(index[start:end], word, mask)
		}
		start = end
	}
}

func insertionSort(index []entry, word int, mask uint64) {
	word &= 1
	for i := 1; i < len(index); i++ {
		e, j := index[i], i
		for ; j > 0 && index[j-1][word]&mask > e[word]&mask; j-- {
			index[j] = index[j-1]
		}
		index[j] = e
	}
}
