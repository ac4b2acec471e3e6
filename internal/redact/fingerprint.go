package redact

import "hash/maphash"

// seed is random, so a fingerprint means nothing outside this process.
var seed = maphash.MakeSeed()

// Fingerprints has one for each distinct value so far, by which values are counted across messages.
func (r *Redactor) Fingerprints() []uint64 {
	fingerprints := make([]uint64, 0, len(r.placeholders))
	for value := range r.placeholders {
		fingerprints = append(fingerprints, maphash.String(seed, value))
	}
	return fingerprints
}
