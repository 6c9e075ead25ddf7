package collector

import (
	"encoding/binary"

	"github.com/mrhost/mrhost/abi"
	"github.com/mrhost/mrhost/internal/decimal"
)

// stageSize is how many pairs tally looks up at a time.
const stageSize = 256

type stagedPair struct {
	id   keyID
	home uint64
	n    int64
}

// tally is table.add for the commonest work: sums of small integers under
// short keys. It takes such frames for as long as they come, and returns the
// rest and how many it took.
//
// A lookup whose branches depend on a slot that is not in cache stalls until
// the slot arrives. So tally first hashes many keys, then touches all their
// slots in a loop without branches, where the misses overlap, and only then
// looks them up.
func (t *table) tally(frames []byte) (rest []byte, pairs int) {
	for t.adds && !t.fractions {
		room := min(stageSize, t.maxKeys-t.keys, maxPairs-t.pairs)
		var n int
		frames, n = t.stage(frames, t.staged[:room])
		staged, slots := t.staged[:n], t.slots

		var touched uint64
		for i := range staged {
			touched += slots[staged[i].home].id.hi
		}
		t.prefetch = touched // keeps the compiler from dropping the loop

		for i := range staged {
			p := &staged[i]
			s := &slots[p.home]
			for at := p.home; s.id != p.id; s = &slots[at] {
				if s.id.hi == 0 {
					s.id = p.id
					t.keys++
					break
				}
				at = (at + 1) & uint64(len(slots)-1)
			}
			s.total += p.n
		}
		t.pairs += n
		pairs += n
		if n < stageSize {
			break
		}
	}
	return frames, pairs
}

// shortKeyMasks[n] selects the first n bytes of two words.
var shortKeyMasks = func() (masks [maxShortKey + 1]keyID) {
	for n := range masks {
		masks[n] = keyID{1<<(8*n) - 1, 1<<(8*max(0, n-8)) - 1}
	}
	return masks
}()

// stage decodes and hashes leading frames into staged, while they are of the
// kind that tally takes. It reads 16 bytes for each key, whatever its length,
// so it leaves the last frames of a batch to table.add.
func (t *table) stage(frames []byte, staged []stagedPair) (rest []byte, n int) {
	const window = abi.PairHeaderSize + 16
	at := 0
	for ; n < len(staged) && at <= len(frames)-window; n++ {
		frame := (*[window]byte)(frames[at : at+window])
		keyLen := int(binary.LittleEndian.Uint32(frame[0:]))
		valueLen := int(binary.LittleEndian.Uint32(frame[4:]))
		end := at + abi.PairHeaderSize + keyLen + valueLen
		if uint(keyLen) > maxShortKey || end > len(frames) {
			break
		}
		amount := int64(1)
		if !t.counts {
			amount = int64(frame[abi.PairHeaderSize+keyLen] - '0')
			if valueLen != 1 || amount > 9 {
				var ok bool
				if amount, ok = decimal.SmallInteger(frames[end-valueLen : end]); !ok {
					break
				}
			}
		}
		mask := &shortKeyMasks[keyLen]
		id := keyID{
			binary.LittleEndian.Uint64(frame[8:]) & mask.lo,
			binary.LittleEndian.Uint64(frame[16:])&mask.hi | uint64(keyLen+1)<<56,
		}
		staged[n] = stagedPair{id, t.home(id), amount}
		at = end
	}
	return frames[at:], n
}
