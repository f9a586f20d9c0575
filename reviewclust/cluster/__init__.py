"""Run on Dask distributed. Nothing else imports Dask, and this is imported only for `--scheduler`."""

from importlib.util import find_spec

from reviewclust.errors import InputError

if find_spec("distributed") is None:
    raise InputError('--scheduler needs Dask. In the project\'s folder, run: pip install ".[dask]"')

from reviewclust.cluster.jobs import connect, read_on_workers, score_on_workers

__all__ = ["connect", "read_on_workers", "score_on_workers"]
