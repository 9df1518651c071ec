"""Opens files as bytes and as text, converts encodings, and manages temporary copies."""

import gzip
import io
import re
import shutil
import zlib
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import mkdtemp
from typing import IO, NamedTuple, cast

from warehouse.engine.session import Session
from warehouse.errors import DataError
from warehouse.intake.batch import InputFile

ENCODING_SAMPLE = 1 << 22
# What programs export today. Among DOS, Mac and ISO code pages, some exotic one fits any few accents.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1252", "cp1250", "cp1251", "koi8-r", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949"),
)


class Head(NamedTuple):
    """The first whole lines of a file in UTF-8."""

    path: Path
    text: str
    is_complete: bool  # whether they are all its lines
    gzipped: bool

    @classmethod
    def of(cls, path: Path, start: str, is_complete: bool, gzipped: bool) -> "Head":
        return cls(path, start if is_complete else whole_lines(start), is_complete, gzipped)


def whole_lines(start: str) -> str:
    return start[: max(start.rfind("\n"), start.rfind("\r")) + 1] or start


class TempCopies:
    """Temporary files in a folder beside the session's spill folder, which is created on first use."""

    def __init__(self, db: Session) -> None:
        self._db = db
        self._folder: Path | None = None
        self.count = 0

    def new(self) -> Path:
        if self._folder is None:
            self._db.spill.parent.mkdir(parents=True, exist_ok=True)
            self._folder = Path(mkdtemp(prefix=f"{self._db.spill.name}-", dir=self._db.spill.parent))
        self._db.uses_python = True
        self.count += 1
        return self._folder / f"{self.count}.csv"

    def close(self) -> None:
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)


@contextmanager
def open_bytes(path: Path, label: str) -> Iterator[IO[bytes]]:
    """The file's content, unpacked if it is gzipped."""
    try:
        with path.open("rb") as stream:
            packed = stream.peek(2).startswith(b"\x1f\x8b")
            yield cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if packed else stream
    except (EOFError, zlib.error, gzip.BadGzipFile):
        raise DataError(f"{label}: this gzip file is damaged or cut short. Copy it again.") from None
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise DataError(f"{label}: cannot read it: {error.strerror}.") from None


@contextmanager
def open_text(path: Path, label: str, encoding: str = "utf-8-sig") -> Iterator[IO[str]]:
    with open_bytes(path, label) as stream, io.TextIOWrapper(stream, encoding, newline="") as text:
        yield text


def read_tail(path: Path, label: str, size: int) -> str:
    """About the last `size` characters of a file in UTF-8."""
    with open_bytes(path, label) as stream:
        if isinstance(stream, gzip.GzipFile):
            chunks = deque(iter(lambda: stream.read(max(size, 1 << 20)), b""), maxlen=2)
            return b"".join(chunks)[-size:].decode(errors="replace")
        stream.seek(max(path.stat().st_size - size, 0))
        return stream.read().decode(errors="replace")


def copy_as_utf8(file: InputFile, encoding: str | None, target: Path) -> str:
    """Copies a file that is not UTF-8, and gives the encoding that it was read in."""
    if encoding is None:
        import chardet

        with open_bytes(file.path, file.label) as stream:
            sample = stream.read(ENCODING_SAMPLE)
        text_bytes = _distinct_texts(sample)
        encoding = chardet.detect(text_bytes, include_encodings=ENCODINGS, max_bytes=ENCODING_SAMPLE)["encoding"]
    if encoding is None:
        raise DataError(f"{file.label}: this is not text. Save it as CSV, or set encoding.")
    try:
        with open_text(file.path, file.label, encoding) as text, target.open("w", -1, "utf-8", newline="") as copy:
            shutil.copyfileobj(text, copy)
    except UnicodeError:
        raise DataError(
            f"{file.label}: this is not {encoding} text. Save it as UTF-8, or set encoding to the one it has."
        ) from None
    return encoding


def _distinct_texts(sample: bytes) -> bytes:
    """Each text of a table once, without the numbers, since the detector's models are of prose."""
    if b"\0" in sample[:4096]:  # characters of several bytes each, which must stay aligned
        return sample
    texts = re.findall(rb'(?:(?:[\x81-\xfe][0-9]){2}|[^\t\r\n,;"0-9.])+', sample)  # GB18030 has digits in characters
    return b"\n".join(dict.fromkeys(texts))


@contextmanager
def require_unchanged(files: Sequence[InputFile]) -> Iterator[None]:
    """Fails if a file changes during the block. That error replaces any other, since it is the likely cause."""
    before = [_size_and_mtime(file.path) for file in files]

    def check() -> None:
        for file, size_and_mtime in zip(files, before, strict=True):
            if _size_and_mtime(file.path) != size_and_mtime:
                raise DataError(
                    f"{file.label} changed while it was being read. Run again once it is complete; "
                    "better still, write it under another name and rename it."
                ) from None

    try:
        yield
    except Exception:
        check()
        raise
    check()


def _size_and_mtime(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_size, status.st_mtime_ns
    return None
