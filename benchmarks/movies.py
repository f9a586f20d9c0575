"""Download Pang and Lee's film reviews (scale dataset v1.0, "Seeing stars", ACL 2005) into a CSV."""

import argparse
import io
import tarfile
import urllib.request
import zlib
from pathlib import Path, PurePosixPath

from reviewclust.cli import friendly_errors
from reviewclust.cli.results import refuse_to_replace
from reviewclust.errors import InputError
from reviewclust.tables import write_table

URL = "https://www.cs.cornell.edu/people/pabo/movie-review-data/scale_data.tar.gz"


def read_archive(content: bytes) -> dict[str, list]:
    try:
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            # Bytes split at line ends only; decoded text would also split at stray control characters.
            files = {
                PurePosixPath(member.name).name: stream.read().splitlines()
                for member in archive
                if (stream := member.isfile() and archive.extractfile(member))
            }
        rows = [
            (review.decode("latin-1").strip(), float(rating), critic)
            for critic in sorted(name.removeprefix("subj.") for name in files if name.startswith("subj."))
            for review, rating in zip(files[f"subj.{critic}"], files[f"rating.{critic}"], strict=True)
        ]
        return dict(zip(("review", "rating", "critic"), map(list, zip(*rows, strict=True)), strict=True))
    except (tarfile.TarError, zlib.error, EOFError, KeyError, ValueError) as error:
        raise InputError(
            f"The archive is damaged, or is not the scale data. Get it again from {URL}"
        ) from error


def download() -> bytes:
    try:
        with urllib.request.urlopen(URL, timeout=60) as response:
            return bytes(response.read())
    except OSError as error:
        raise InputError(
            f"Cannot download {URL} ({error}). Fetch it by hand and give it as --archive."
        ) from error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--archive", type=Path, help="a local scale_data.tar.gz, instead of downloading")
    parser.add_argument("--out", type=Path, default=Path("movies.csv"))
    arguments = parser.parse_args()
    with friendly_errors():
        refuse_to_replace([arguments.out], filter(None, [arguments.archive]))
        columns = read_archive(arguments.archive.read_bytes() if arguments.archive else download())
        write_table(arguments.out, columns)
    print(f"Wrote {len(columns['review']):,} reviews to {arguments.out}. Cite Pang and Lee, ACL 2005.")
