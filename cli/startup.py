"""Keeps a command's start short."""

import sys

# The driver imports these whenever they are installed, to accept their values as parameters.
# No command passes any, and with the `spark` extra they would triple the start.
UNUSED_BY_THE_DRIVER = ("pandas", "pyarrow")


def import_driver() -> None:
    hidden = [name for name in UNUSED_BY_THE_DRIVER if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import neo4j  # noqa: F401
    finally:
        for name in hidden:
            del sys.modules[name]
