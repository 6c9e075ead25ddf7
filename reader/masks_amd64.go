package reader

// masks is [portableMasks] in SSE2, which every amd64 has.
//
//go:noescape
func masks(block *[maskSize]byte, delimiter byte) (quotes, delimiters, lineEnds uint64)
