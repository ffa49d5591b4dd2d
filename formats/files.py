"""Files that are written whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def whole_file(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """Yield a draft beside `path`, which takes its place only if the block ends well."""
    if path.exists() and not path.is_file():
        yield path  # a pipe or a device, which must not be replaced
        return
    path = path.resolve()
    draft = path.with_name(f".{path.name[:50]}.{os.urandom(4).hex()}.part")
    try:
        draft.touch(mode, exist_ok=False)
        if path.exists():
            shutil.copymode(path, draft)
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
