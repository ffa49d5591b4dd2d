"""The whole-graph jobs on Spark, which moves the data while our parser and kernels do the work."""

from importlib.util import find_spec

from graphfriends.model.errors import BadUsage

if find_spec("pyspark") is None:
    raise BadUsage(
        'Spark is not installed. In a clone of graphfriends, run `pip install ".[spark]"` or '
        "`uv sync --extra spark`."
    )
