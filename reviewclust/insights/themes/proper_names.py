"""Tell the names of people, places and brands by their capitals."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrow import to_arrow, to_numpy

MOST_BYTES_READ = 2_000_000
LEAST_SHARE_WITH_CAPITAL = 0.6
# Where this many words have a capital, as German nouns do, it marks no name.
MOST_SHARE_OF_TEXT = 0.15


def find_proper_names(texts: pa.Array) -> set[str]:
    """In lower case: the words that mostly have a capital in the middle of a sentence."""
    texts = texts.take(to_arrow(np.arange(0, len(texts), 1 + texts.nbytes // MOST_BYTES_READ)))
    by_text = pc.ascii_split_whitespace(texts)
    chunks = pc.dictionary_encode(by_text.values)
    ids, words = to_numpy(chunks.indices), pc.utf8_trim(chunks.dictionary, '.,!?:;()"')
    ends_in_letter = to_numpy(pc.utf8_is_alpha(pc.utf8_slice_codeunits(chunks.dictionary, -1)))
    within = ends_in_letter[ids[:-1]]
    first_chunks = to_numpy(by_text.offsets)
    within[first_chunks[(first_chunks > 0) & (first_chunks < len(ids))] - 1] = False
    uses = np.bincount(ids[1:][within], minlength=len(words))
    with_capital = uses * to_numpy(pc.utf8_is_title(words))
    if not 0 < with_capital.sum() <= MOST_SHARE_OF_TEXT * uses.sum():
        return set()
    lower = pc.dictionary_encode(pc.utf8_lower(words))
    total, capitals = (np.bincount(to_numpy(lower.indices), each) for each in (uses, with_capital))
    is_name = (capitals >= 2) & (capitals >= LEAST_SHARE_WITH_CAPITAL * total)
    return set(lower.dictionary.filter(to_arrow(is_name)).to_pylist())
