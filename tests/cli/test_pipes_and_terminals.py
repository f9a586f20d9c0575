import os
import subprocess
import sys
import threading

import pytest

from reviewclust.cli.terminal import printable

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs the pipes of POSIX")


@posix
def test_a_named_pipe_is_read_as_its_file(command, trained, small, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[small.read_bytes()], daemon=True).start()
    piped = command("predict", trained, pipe, "--out", "-")
    assert (piped.status, piped.out) == (0, command("predict", trained, small, "--out", "-").out)


@posix
def test_training_outlives_the_reader_of_its_messages(small, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = ["-m", "reviewclust", "train", small, "--no-baselines", "--out", tmp_path / "out"]
    done = subprocess.run([sys.executable, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"") and (tmp_path / "out" / "model.json").exists()


@pytest.mark.parametrize(("fault", "status"), [(EOFError("Ran out of input"), 1), (KeyboardInterrupt(), 130)])
def test_only_ctrl_c_is_an_interruption(command, trained, monkeypatch, fault, status):
    def fail(*arguments):
        raise fault

    monkeypatch.setattr("reviewclust.cli.inspect.run_report", fail)
    done = command("report", trained)
    assert done.status == status and str(fault) in done.err


def test_direction_overrides_do_not_reach_the_terminal(command, trained):
    assert printable("a\u202eb\u2067c\u2069 שלום") == "abc שלום"
    done = command("explain", trained, "good \u202esoup\u202c and \u2066bread")
    assert "bread" in done.out and not set(done.out) & set("\u202e\u202c\u2066")
