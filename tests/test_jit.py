import sys

import numpy as np
import pytest

from reviewclust import jit
from reviewclust.model.format import load_model
from reviewclust.model.prediction import predict
from reviewclust.text import splitting
from reviewclust.text.splitting.chunk_memory import ChunkMemory
from tests.helpers import as_texts

ODD_TEXTS = ["", " ", "很好，推荐", "see www.a.b/c:-) or x.ly/z,ok", "not " + "long" * 20, "- $", "très bon!"]


@pytest.mark.filterwarnings("error")
def test_the_interpreter_predicts_exactly_as_the_compiled_loops(trained, sample, monkeypatch):
    texts, found = as_texts([*ODD_TEXTS, *sample.review[:60], ""]), []
    for compiled in (False, True):
        monkeypatch.setattr(jit, "_is_worthwhile", lambda _, compiled=compiled: compiled)
        monkeypatch.setattr(splitting, "_memory", ChunkMemory())
        model, findings = load_model(trained)
        found.append(vars(predict(model, texts, coverage=0.9, explain=True, themes=findings.themes)))
    np.testing.assert_equal(*found)
    assert np.isfinite(found[0]["ratings"]).sum() >= 60


def test_scipy_is_hidden_only_for_a_while_and_only_if_it_is_not_in_use(monkeypatch):
    import scipy

    with jit.without_scipy():
        assert __import__("scipy") is scipy
    monkeypatch.delitem(sys.modules, "scipy")
    with jit.without_scipy(), pytest.raises(ImportError):
        __import__("scipy")
    assert "scipy" not in sys.modules
