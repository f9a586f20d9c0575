"""Reading and prediction on workers, a file each. Every machine must see the files at the same paths."""

import tempfile
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
from distributed import Client, KilledWorker

from reviewclust.cluster.partitions import OnWorkers, submit
from reviewclust.errors import InputError
from reviewclust.model.format import load_model
from reviewclust.model.scoring import ScoringOptions, Tally, score_files
from reviewclust.selection.partitions import InMemory
from reviewclust.tables import Reviews, TableWriter, read_reviews

CONNECT_SECONDS = 10
WORKER_SECONDS = 60


@contextmanager
def connect(address: str) -> Iterator[Client]:
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Start one, or drop --scheduler."
        ) from error
    try:
        with warnings.catch_warnings():
            # A vector travels inside its task on purpose: that is what lets Dask redo the task.
            warnings.filterwarnings("ignore", "Sending large graph")
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
            yield client
    except TimeoutError as error:
        raise InputError(
            f"The cluster at {address} has no worker that answers. Start one with `dask worker`."
        ) from error
    except KilledWorker as error:
        raise InputError(
            "Workers keep dying, probably for lack of memory. Use smaller files or more workers."
        ) from error
    except CancelledError as error:
        raise InputError(
            f"The scheduler at {address} went away or cancelled the work. Check it, and run again."
        ) from error
    finally:
        client.close()


def read_on_workers(client: Client, files: Sequence[Path], options: dict[str, Any]) -> OnWorkers:
    """Partitions of `Reviews`. The first file decides the columns and how ratings are read."""
    paths = _place(client, files)
    first = submit(client, paths.homes[0], _read_first, paths.futures[0], options)
    reading = submit(client, paths.homes[0], getattr, first, "reading")
    rest = OnWorkers(client, paths.futures[1:], paths.homes[1:]).map(
        _read_alike, OnWorkers(client, [reading], [None])
    )
    return OnWorkers(client, [first, *rest.futures], paths.homes)


def score_on_workers(
    client: Client, model: Path, files: Sequence[Path], options: ScoringOptions, out: Path
) -> Tally:
    """Workers write their rows beside `out`, and one of them joins those in order."""
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=out.parent) as name:
        pieces = [Path(name, f"{index}.arrow") for index in range(len(files))]
        tally = _place(client, files).total(_score_file, InMemory(pieces), model.absolute(), options)
        submit(client, None, _join, pieces, Path(name, out.name)).result()
        Path(name, out.name).replace(out)
    return tally


def _place(client: Client, files: Sequence[Path]) -> OnWorkers:
    """The paths as partitions; the largest go first, each to the worker with the least per thread."""
    threads = client.nthreads()
    loads = dict.fromkeys(sorted(threads), 0.0)
    homes: dict[Path, str] = {}
    for file in sorted(files, key=lambda file: -file.stat().st_size):
        homes[file] = home = min(loads, key=loads.__getitem__)
        loads[home] += file.stat().st_size / threads[home]
    futures = [submit(client, homes[file], Path, str(file.absolute())) for file in files]
    return OnWorkers(client, futures, [homes[file] for file in files])


def _read_first(file: Path, options: dict[str, Any]) -> Reviews:
    return read_reviews([file], **options)


def _read_alike(file: Path, reading: Any) -> Reviews:
    return read_reviews([file], reading=reading)


def _score_file(file: Path, piece: Path, model: Path, options: ScoringOptions) -> Tally:
    with ExitStack() as stack:
        writers: list[pa.RecordBatchStreamWriter] = []

        def write(table: pa.Table) -> None:
            if not writers:
                writers.append(stack.enter_context(pa.ipc.new_stream(str(piece), table.schema)))
            writers[0].write_table(table)

        return score_files(load_model(model), [file], replace(options, jobs=1), write)


def _join(pieces: Sequence[Path], out: Path) -> None:
    schema = None
    with TableWriter(out) as writer:
        for piece in pieces:
            with pa.OSFile(str(piece)) as stream, pa.ipc.open_stream(stream) as reader:
                if schema is None:
                    writer.write((schema := reader.schema).empty_table())
                if reader.schema != schema:
                    raise InputError(
                        "With --scheduler the files must have the same columns. Predict each kind apart."
                    )
                for batch in reader:
                    writer.write(pa.Table.from_batches([batch]))
