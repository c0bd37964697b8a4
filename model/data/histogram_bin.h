/* SPDX-License-Identifier: MIT */
/*
 * The scale of histograms. The BPF programs include this too, so it uses no libc.
 *
 * Bin n starts at 2^(n/4) ns, which puts every length within 9.1% of its bin's middle.
 */
#ifndef LOCKTOP_MODEL_DATA_HISTOGRAM_BIN_H
#define LOCKTOP_MODEL_DATA_HISTOGRAM_BIN_H

#define BINS 256
#define BINS_PER_OCTAVE 4

static inline unsigned int bin_of(unsigned long long ns)
{
	unsigned int octave = 63;

	/* BPF has no instruction that counts leading zeros. */
	for (unsigned int shift = 32; shift; shift /= 2) {
		if (!(ns >> (64 - shift))) {
			ns <<= shift;
			octave -= shift;
		}
	}
	/* The three inner bounds of an octave, in units of 2^-15. */
	ns >>= 48;
	return octave * BINS_PER_OCTAVE + (ns >= 38968) + (ns >= 46341) + (ns >= 55109);
}

#endif
