import pyarrow as pa

from reviewclust.arrow import TEXT


def as_texts(texts):
    # Arrow refuses lone surrogates, which Python strings may hold.
    return pa.array([(text or "").encode(errors="ignore") for text in texts], TEXT)
