"""Read, train and predict on Dask workers, a file each. Every machine must see the files at the same paths.

Nothing else imports Dask, and this is imported only for `--scheduler`.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.fs  # older releases of Dask need it to pass Arrow data, and do not import it themselves

from reviewclust.errors import InputError
from reviewclust.jobs.predict import ScoringOptions, ScoringSummary, score_files
from reviewclust.model.format import load_model
from reviewclust.optim.data.rows import SparseRows
from reviewclust.scratch import scratch_folder
from reviewclust.selection.dataset import Block
from reviewclust.selection.partitions import InMemory, Partitions
from reviewclust.tables import TableWriter
from reviewclust.tables.batches import NoReviews, conform, union
from reviewclust.tables.read.files import is_pipe
from reviewclust.tables.read.formats import live_files, not_reviews
from reviewclust.tables.reviews import (
    RawReviews,
    ReadingOptions,
    Reviews,
    choose_columns,
    choose_scales,
    read_cells,
    to_reviews,
)
from reviewclust.text.copies import Sketches
from reviewclust.text.counting import Frequencies, Streams
from reviewclust.text.splitting import PackedTokens
from reviewclust.training.corpus import FirstPass
from reviewclust.training.rows import RowKeys
from reviewclust.training.sources import RatedTexts

try:
    from dask.sizeof import sizeof
    from distributed import Client, Future, KilledWorker
except ModuleNotFoundError as error:
    raise InputError(
        '--scheduler needs Dask. In the project\'s folder, run: pip install ".[dask]"'
    ) from error

MERGE_WIDTH = 8
SHARED_BYTES = 100_000
CONNECT_SECONDS = 10
WORKER_SECONDS = 60


@dataclass(frozen=True)
class OnWorkers(Partitions):
    """Each part is the future of a task. Nothing is scattered, so Dask can rebuild what a lost worker held."""

    client: Client
    futures: list[Future]
    homes: list[str | None]  # the worker that each part's tasks should go to

    def map(self, function: Callable[..., Any], *arguments: Any) -> OnWorkers:
        columns = [self._by_part(argument) for argument in (self, *arguments)]
        futures = [
            submit(self.client, home, function, *(column[index % len(column)] for column in columns))
            for index, home in enumerate(self.homes)
        ]
        return OnWorkers(self.client, futures, self.homes)

    def merge(self, combine: Callable[[Sequence[Any]], Any]) -> OnWorkers:
        futures = self.futures
        while len(futures) > 1:
            starts = range(0, len(futures), MERGE_WIDTH)
            futures = [
                submit(self.client, None, combine, futures[start : start + MERGE_WIDTH]) for start in starts
            ]
        return OnWorkers(self.client, futures, [None])

    def gather(self) -> list[Any]:
        return self.client.gather(self.futures)

    def _by_part(self, argument: Any) -> Sequence[Any]:
        if isinstance(argument, OnWorkers):
            return argument.futures
        if isinstance(argument, InMemory):
            return argument.parts
        if isinstance(argument, np.ndarray) and argument.nbytes > SHARED_BYTES:
            # Sent once; the workers pass it on among themselves.
            return [submit(self.client, None, np.asarray, argument)]
        return [argument]


def submit(client: Client, home: str | None, function: Callable[..., Any], *arguments: Any) -> Future:
    placement = {"workers": [home], "allow_other_workers": True} if home else {}
    return client.submit(_run, function, *arguments, pure=False, **placement)


def _run(function: Callable[..., Any], *arguments: Any) -> Any:
    """Going through here makes each worker import this module, and so learn the sizes below."""
    return function(*arguments)


# Dask would take these for a few bytes, and think them free to move between workers.
for _kind in (
    Reviews,
    RatedTexts,
    Streams,
    PackedTokens,
    FirstPass,
    Frequencies,
    RowKeys,
    Sketches,
    Block,
    SparseRows,
):
    sizeof.register(_kind, lambda part: sum(map(sizeof, vars(part).values())))
sizeof.register(RawReviews, lambda cells: cells.texts.nbytes)


@contextmanager
def connect(address: str) -> Iterator[Client]:
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Start one, or drop `scheduler`."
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
    """Partitions of `Reviews`, a file each, read as `read_reviews` reads all the files with these options."""
    asked = ReadingOptions(**options)
    files, left_out = _live_files(files)
    columns = submit(client, None, choose_columns, [file.absolute() for file in files], asked).result()
    cells = _place(client, files).map(_read_file, asked, columns)
    summaries = cells.map(getattr, "summary").futures
    reading = submit(client, None, choose_scales, summaries, asked, left_out)
    return cells.map(to_reviews, OnWorkers(client, [reading], [None]))


def score_on_workers(
    client: Client, model: Path, files: Sequence[Path], options: ScoringOptions, out: Path
) -> ScoringSummary:
    """Workers write their rows beside `out`, and one of them joins those in order."""
    files, left_out = _live_files(files, out)
    out = out.resolve()
    with scratch_folder(out) as folder:
        pieces = [folder / f"{index}.arrow" for index in range(len(files))]
        results = _place(client, files).map(_score_file, InMemory(pieces), model.absolute(), options).gather()
        scored = {
            piece: result
            for piece, result in zip(pieces, results, strict=True)
            if isinstance(result, ScoringSummary)
        }
        if not scored:
            raise results[0]
        left_out += [
            not_reviews(str(f)) for f, piece in zip(files, pieces, strict=True) if piece not in scored
        ]
        summary = reduce(add, scored.values())
        if any(part.added_columns != summary.added_columns for part in scored.values()):
            raise InputError("Only some of the files already hold predictions. Predict those apart.")
        submit(client, None, _join, list(scored), len(summary.added_columns), folder / out.name).result()
        (folder / out.name).replace(out)
    return replace(summary, notes=(*summary.notes, *left_out))


def _live_files(files: Sequence[Path], *outputs: Path) -> tuple[list[Path], list[str]]:
    if any(map(is_pipe, (*files, *outputs))):
        raise InputError("Workers cannot reach this program's pipes. Name files, or drop `scheduler`.")
    return live_files(files)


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


def _read_file(file: Path, options: ReadingOptions, columns: Any) -> RawReviews:
    return read_cells([file], options, columns)


def _score_file(file: Path, piece: Path, model: Path, options: ScoringOptions) -> ScoringSummary | NoReviews:
    with ExitStack() as stack:
        writers: list[pa.RecordBatchStreamWriter] = []

        def write(table: pa.Table) -> None:
            if not writers:
                writers.append(stack.enter_context(pa.ipc.new_stream(str(piece), table.schema)))
            writers[0].write_table(table)

        try:
            return score_files(*load_model(model), [file], replace(options, jobs=1), write)
        except NoReviews as refusal:
            return refusal


def _join(pieces: Sequence[Path], added: int, out: Path) -> None:
    """The last `added` columns of each piece are predictions, and stay after the columns of all the files."""
    inputs = []
    for piece in pieces:
        with pa.OSFile(str(piece)) as stream, pa.ipc.open_stream(stream) as reader:
            fields = list(reader.schema)
        inputs.append(pa.schema(fields[:-added]))
    schema, header = union([*inputs, pa.schema(fields[-added:])])
    with TableWriter(out) as writer:
        writer.write(pa.Table.from_batches([], schema).rename_columns(header))
        for piece in pieces:
            with pa.OSFile(str(piece)) as stream, pa.ipc.open_stream(stream) as reader:
                for batch in reader:
                    writer.write(conform(pa.Table.from_batches([batch]), schema).rename_columns(header))
