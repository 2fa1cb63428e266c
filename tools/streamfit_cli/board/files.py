"""A board's files, changed so that a pulled cable leaves each one old or new."""

import base64
import contextlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import PurePosixPath

from ..errors import CommandError
from .connection import Board, Refusal

_CHUNK = 3072  # mpremote's own 256-byte writes spend their time on round trips
_HELPERS = """
import binascii, os
def _read(path, most=-1):
    try:
        with open(path, "rb") as file:
            return file.read(most)
    except OSError as error:
        if error.errno != 2:
            raise
def _checksums(folder, found):
    for entry in os.ilistdir(folder):
        path = folder + "/" + entry[0]
        if entry[1] & 0x4000:
            _checksums(path, found)
        else:
            found[path] = binascii.crc32(_read(path))
    return found
def _write(path, mode, data):
    with open(path, mode) as file:
        file.write(binascii.a2b_base64(data))
"""


class Files:
    """Its helpers stay in the REPL's globals until the next soft reset."""

    def __init__(self, board: Board) -> None:
        self._board = board
        board.run(_HELPERS)

    def read(self, path: str, most: int = 16384) -> bytes | None:
        content: bytes | None = self._board.evaluate(f"_read({path!r}, {most})")
        return content

    def checksums(self, folder: str) -> dict[str, int]:
        try:
            return dict(self._board.evaluate(f"_checksums({folder!r}, {{}})", wait_s=120))
        except Refusal as refusal:
            if "ENOENT" not in str(refusal):
                raise
            return {}

    def write(
        self, files: Mapping[str, bytes], advance: Callable[[int], None] = lambda size: None
    ) -> None:
        """Write drafts, and rename them only when all are there."""
        folders = {folder for path in files for folder in PurePosixPath(path).parents[:-1]}
        for folder in sorted(map(str, folders)):
            with contextlib.suppress(Refusal):  # it exists, or else the write will say why
                self._board.run(f"os.mkdir({folder!r})")
        drafts = []
        try:
            for path, content in files.items():
                drafts.append(path + ".new")
                for at in range(0, len(content), _CHUNK):
                    chunk = content[at : at + _CHUNK]
                    mode = "ab" if at else "wb"
                    self._board.run(
                        f"_write({drafts[-1]!r}, {mode!r}, {base64.b64encode(chunk)!r})"
                    )
                    advance(len(chunk))
        except Refusal as refusal:
            with contextlib.suppress(Refusal):  # the last draft may not exist
                self.remove(drafts)
            cause = "its disk is full, so remove some files" if str(refusal) == "28" else refusal
            raise CommandError(f"could not write to the board: {cause}") from None
        self._board.run(f"for _ in {list(files)!r}: os.rename(_ + '.new', _)", wait_s=120)

    def rename(self, old: str, new: str) -> None:
        self._board.run(f"os.rename({old!r}, {new!r})")

    def remove(self, paths: Iterable[str]) -> None:
        self._board.run(f"for _ in {list(paths)!r}: os.remove(_)", wait_s=120)
