"""From bytes to lines of text."""

import codecs
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reviewclust.arrow import from_bytes
from reviewclust.errors import InputError
from reviewclust.tables import limits
from reviewclust.tables.read.files import File, list_files, unpack

BLOCK_BYTES, FIRST_BYTES = 1 << 21, 1 << 20
EVIDENCE_BLOCK = 1 << 12
EVIDENCE_BYTES = 1 << 16
# With fewer bytes beyond ASCII, or less confidence, chardet's choice among code pages is a guess.
TELLING_BYTES = 12
LEAST_CONFIDENCE = 0.04
BYTE_ORDER_MARK = codecs.BOM_UTF8
# Likelier to be a Windows file with a stray byte, if that byte is all that speaks for them.
RARE_CODE_PAGE = re.compile(r"mac|hp|iso8859|cp(437|8[56]\d)")
BEYOND_ASCII = re.compile(rb"[\x80-\xff]")
# Lists of themes and words are read here too, and `encoding` does not reach them.
REMEDY = "Save the file again as UTF-8 or, for a file of reviews, give `encoding`, such as cp1252 or gb18030."


def count_lines(content: bytes) -> int:
    """The number of line ends, in any convention."""
    # NumPy is several times as fast at this as `bytes.count`.
    codes = np.frombuffer(content, np.uint8)
    count = np.count_nonzero(codes == ord("\n"))
    if b"\r" in content:
        after_returns = codes.take(np.flatnonzero(codes == ord("\r")) + 1, mode="clip")
        count += np.count_nonzero(after_returns != ord("\n"))
    return int(count)


def _as_array(content: bytes) -> pa.Array:
    """One text, without a copy. Arrow checks and searches it several times as fast as Python, on any thread."""
    return from_bytes(content, np.array([0, len(content)], np.int64))


def _is_utf8(content: bytes) -> bool:
    try:
        _as_array(content).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _evidence(file: File) -> bytes:
    """The start of the file, then its stretches beyond ASCII, since plain ones tell nothing."""
    with file.open() as stream:
        evidence = last = stream.read(EVIDENCE_BLOCK)
        while len(evidence) <= EVIDENCE_BYTES and (block := stream.read(EVIDENCE_BLOCK)):
            if not (block.isascii() and last.isascii()):
                evidence += block
            last = block
    return evidence


def _guess(evidence: bytes) -> tuple[str | None, float]:
    import chardet

    found = chardet.detect(
        evidence,
        max_bytes=EVIDENCE_BYTES,
        prefer_superset=True,
        compat_names=False,
        # Ordinary ASCII can pass for these.
        exclude_encodings=["utf-7", "hz"],
    )
    return found["encoding"], found["confidence"]


def _detect_encoding(file: File) -> tuple[str, str]:
    """The encoding to read with, and what to call it."""
    evidence = _evidence(file)
    encoding, confidence = _guess(evidence)
    if encoding is None:
        raise InputError(
            f"{file.name} is not a table in a known format. Save it as CSV, JSON, Parquet or XLSX; "
            "if it is text, name its encoding with `encoding`."
        )
    if not encoding.startswith("utf") and not evidence.isascii():
        _refuse_doubtful(file, evidence, encoding, confidence)
    # Plain ASCII is detected as its superset.
    return encoding, "ASCII" if encoding == "cp1252" and evidence.isascii() else encoding


def _refuse_doubtful(file: File, evidence: bytes, encoding: str, confidence: float) -> None:
    """One damaged byte rules out the true encoding, and some code page then fits by chance.

    Reading the file in the encoding that it seems to have had names the line of the damage.
    """
    as_utf8 = evidence.decode("utf-8", "surrogateescape")
    beyond_ascii = len(as_utf8) - len(as_utf8.encode("ascii", "ignore"))
    faults = re.findall("[\udc80-\udcff]+", as_utf8)
    sound = beyond_ascii - sum(map(len, faults))
    if evidence.startswith(BYTE_ORDER_MARK) or sound >= max(len(faults), beyond_ascii / 3):
        TextFile(file, "utf-8").check()
    if RARE_CODE_PAGE.match(encoding) and 0 < evidence.decode("cp1252", "replace").count("\ufffd") <= 2:
        TextFile(file, "cp1252").check()
    is_thin = len(BEYOND_ASCII.findall(evidence)) < TELLING_BYTES and confidence < 0.8
    # Many code pages share the commonest accents, and then it does not matter which this is.
    is_western = evidence.decode(encoding, "replace") == evidence.decode("cp1252", "replace")
    if not is_western and (is_thin or confidence < LEAST_CONFIDENCE):
        if not is_thin and _guess(evidence.decode("gb18030", "ignore").encode("gb18030"))[0] == "gb18030":
            TextFile(file, "gb18030").check()
        lines = enumerate(TextFile(file, "latin-1").lines(), 1)
        number = next(number for number, line in lines if not line.isascii())
        raise InputError(
            f"{file.name} is not UTF-8, and its encoding cannot be told from the characters on line {number} "
            f"and after. {REMEDY}"
        )


class TextFile:
    """A file's text, decoded strictly, as often as it is wanted."""

    def __init__(self, file: File, encoding: str | None) -> None:
        self.file, self.name = file, file.name
        self.encoding, self.encoding_name = (encoding, encoding) if encoding else _detect_encoding(file)
        try:
            "".encode(self.encoding)
        except LookupError:
            raise InputError(f"Unknown `encoding` {encoding!r}. Try utf-8, cp1252 or gb18030.") from None

    def pieces(self, size: int = BLOCK_BYTES) -> Iterator[bytes]:
        """The content as UTF-8, in pieces that may end anywhere in a line."""
        codec = codecs.lookup(self.encoding).name.removesuffix("-sig")
        decoder, is_utf8 = codecs.getincrementaldecoder(codec)(), codec == "utf-8"
        offset = 0
        with self.file.open() as stream:
            try:
                # The first pieces are small, so that the work on a small file is shared among threads too.
                while raw := stream.read(min(size, max(FIRST_BYTES, offset // 2))) + stream.readline(size):
                    # Decoding costs as much as parsing, and most pieces need none.
                    is_ready = _is_utf8(raw) if is_utf8 else codec == "cp1252" and raw.isascii()
                    if is_ready and not decoder.getstate()[0]:
                        yield raw
                    else:
                        text = decoder.decode(raw)
                        yield raw if is_utf8 else text.encode()
                    offset += len(raw)
                decoder.decode(b"", final=True)
            except UnicodeError as error:
                raise self._damage(error, offset + len(raw)) from error

    def _damage(self, error: UnicodeError, bytes_read: int) -> InputError:
        where, near = self.name, ""
        if isinstance(error, UnicodeDecodeError):
            sound = bytes_read - (len(error.object) - error.start)
            decoder = codecs.getincrementaldecoder(self.encoding)("replace")
            line, last = 1, b""
            with self.file.open() as stream:
                while sound > 0 and (raw := stream.read(min(sound, BLOCK_BYTES))):
                    text = last + decoder.decode(raw).encode()
                    line += count_lines(text) - count_lines(last)
                    sound, last = sound - len(raw), text[-1:]
            where = f"{self.name}, line {line}"
            near = f" near {error.object[max(error.start - 30, 0) : error.end + 10]!r}"
        return InputError(
            f"{where} is not valid {self.encoding}{near}. Correct that place, if it is damaged. {REMEDY}"
        )

    def check(self) -> None:
        for _ in self.pieces():
            pass

    def blocks(self, size: int) -> Iterator[bytes]:
        """The content as UTF-8, in blocks of whole lines."""
        begun: list[bytes] = []
        characters = 0
        for count, piece in enumerate(self.pieces(size)):
            # A return at the very end may be the first half of a line end.
            end = piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1
            if end:
                yield _without_marks(b"".join(filter(None, [*begun, piece[:end]])))
                begun, characters = [], 0
            begun.append(piece[end:])
            characters += len(begun[-1].decode("utf-8", "ignore"))
            if characters > limits.LINE.most:
                before = islice(self.pieces(size), count + 1)
                raise limits.LINE.refusal(f"{self.name}, line {1 + sum(map(count_lines, before))},")
        if last := _without_marks(b"".join(begun)):
            yield last

    def lines(self) -> Iterator[str]:
        # Small blocks, since callers often want only the first lines.
        for block in self.blocks(1 << 16):
            yield from map(bytes.decode, block.splitlines(keepends=True))


def _without_marks(block: bytes) -> bytes:
    """Files joined end to end have a byte-order mark at each joint."""
    if pc.match_substring_regex(_as_array(block), "\ufeff")[0].as_py():
        return block.removeprefix(BYTE_ORDER_MARK).replace(b"\n" + BYTE_ORDER_MARK, b"\n")
    return block


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The filled lines of a text file in any encoding, stripped, each after its number."""
    for file in (file for found in list_files([path]) for file in unpack(found)):
        lines = enumerate(map(str.strip, TextFile(file, None).lines()), 1)
        yield from ((number, line) for number, line in lines if line)


def read_lines(path: Path) -> list[str]:
    return [line for _, line in numbered_lines(path)]
