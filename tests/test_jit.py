import multiprocessing
import runpy
import time
from threading import Event, Lock, Thread

import numpy as np
import pytest

from reviewclust import jit
from reviewclust.model import prediction
from reviewclust.model.format import load_model
from reviewclust.model.prediction import predict
from reviewclust.text import token_cache
from tests.helpers import as_texts

ODD_TEXTS = ["", " ", "很好，推荐", "see www.a.b/c:-) or x.ly/z,ok", "not " + "long" * 20, "- $", "très bon!"]


@pytest.mark.filterwarnings("error")
def test_the_interpreter_predicts_exactly_as_the_compiled_loops(trained, sample, monkeypatch):
    texts, found = as_texts([*ODD_TEXTS, *sample.review[:60], ""]), []
    for compiled in (False, True):
        monkeypatch.setattr(jit, "_is_worthwhile", lambda _, compiled=compiled: compiled)
        monkeypatch.setattr(token_cache, "_cache", token_cache.TokenCache())
        model, findings = load_model(trained)
        found.append(vars(predict(model, texts, coverage=0.9, explain=True, themes=findings.themes)))
    np.testing.assert_equal(*found)
    assert np.isfinite(found[0]["ratings"]).sum() >= 60


@pytest.fixture
def load_loop(tmp_path, monkeypatch):
    """Each call gives the loop as a new process would find it, with its cache in `tmp_path`."""
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path / "cache"))
    source = "def count(calls):\n    calls[0] += 1\n    assert calls[0] < 9\n    return calls[0]\n"
    (tmp_path / "loop.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    return lambda: jit.jit(runpy.run_path(str(tmp_path / "loop.py"), run_name="builtins")["count"])


@pytest.mark.parametrize(("files", "content"), [("*.nbi", b""), ("*.nbc", b"not a pickle")])
def test_a_damaged_cache_is_a_miss_and_is_filled_again(load_loop, tmp_path, files, content):
    calls = np.zeros(1)
    load_loop()(calls)
    (file,) = tmp_path.rglob(files)
    file.write_bytes(content)
    assert [load_loop()(calls), load_loop()(calls)] == [2, 3]
    assert file.read_bytes() != content


def test_a_cache_that_cannot_be_written_is_a_miss(load_loop, tmp_path):
    calls = np.zeros(1)
    load_loop()(calls)
    (file,) = tmp_path.rglob("*.nbc")
    file.unlink()
    file.mkdir()  # unlike a permission, this stops root too
    assert load_loop()(calls) == 2


def test_a_loop_that_fails_does_not_run_twice(load_loop):
    calls = np.full(1, 8.0)
    with pytest.raises(AssertionError):
        load_loop()(calls)
    assert calls[0] == 9


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_child_forked_while_another_thread_predicts_can_predict(trained, monkeypatch):
    arguments, is_held, lock = (load_model(trained)[0], as_texts(["very good"])), Event(), Lock()
    batches = prediction.batches

    def batches_under_a_lock(texts):
        with lock:
            is_held.set()
            time.sleep(0.2)
        return batches(texts)

    monkeypatch.setattr(prediction, "batches", batches_under_a_lock)
    thread = Thread(target=predict, args=arguments)
    thread.start()
    is_held.wait()
    child = multiprocessing.get_context("fork").Process(target=predict, args=arguments, daemon=True)
    child.start()
    child.join(60)
    thread.join()
    assert child.exitcode == 0
