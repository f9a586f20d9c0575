import numpy as np
import pyarrow as pa

from reviewclust.arrow import TEXT


def as_texts(texts):
    # Arrow refuses lone surrogates, which Python strings may hold.
    return pa.array([(text or "").encode(errors="ignore") for text in texts], TEXT)


def rating_by_hand(formula, score, intensity):
    """As the manual tells a reader of `summary.json` to."""
    along_curves = [
        np.interp(score, formula["surface_scores"], curve) for curve in formula["surface_ratings"]
    ]
    return np.interp(intensity, formula["surface_intensities"], along_curves)
