"""Runs a whole-graph job on Spark, in a session of its own."""

import os
import shutil
import sys
import warnings
from dataclasses import replace

lazy from pyspark.sql import SparkSession

from graphfriends.cli.options import Cluster, Destination, Source
from graphfriends.cli.talk import say
from graphfriends.engines.spark import engine
from graphfriends.engines.spark.arrow import explained
from graphfriends.engines.spark.output import Folder
from graphfriends.loader.reader.options import InputOptions
from graphfriends.model.errors import BadUsage
from graphfriends.model.requests import CommonRequest, SuggestRequest


def run_on_spark(
    request: SuggestRequest | CommonRequest,
    cluster: Cluster,
    source: Source,
    destination: Destination,
) -> None:
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # we use Arrow
    assert cluster.spark and source.files and destination.output
    format = destination.format or "parquet"
    if format not in ("parquet", "hadoop"):
        raise BadUsage("On Spark the format is parquet or hadoop.")
    if format == "hadoop" and isinstance(request, SuggestRequest) and request.show:
        raise BadUsage("The hadoop format has no place for --show.")
    if "-" in source.paths:
        raise BadUsage("Spark cannot read standard input. Give it a path.")
    if not os.environ.get("JAVA_HOME") and not shutil.which("java"):
        raise BadUsage("Spark needs Java 17 or later. Install one, or set JAVA_HOME.")
    builder = SparkSession.builder.master(cluster.spark).appName("graphfriends")
    builder = builder.config("spark.ui.showConsoleProgress", sys.stderr.isatty())
    if cluster.spark.startswith("local"):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        # One machine needs no open port, and Spark's have no password.
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    with explained(), builder.config("spark.log.level", "OFF").getOrCreate() as spark:
        excluded = request.exclude_pairs if isinstance(request, SuggestRequest) else ()
        folder = Folder(spark, destination.output, cluster.overwrite, [*source.paths, *excluded])
        options = InputOptions.of(**source.reading.keywords())
        of_pairs = replace(options, people=(), id=None, attributes=None)
        friendships = engine.read(spark, source.files, of_pairs)
        people = replace(options, where=(), sheet=None, since=None)
        if isinstance(request, SuggestRequest):
            folder.write(engine.suggest_all(friendships, request, people), format)
        else:
            folder.write(engine.common_all(friendships, request, people), format)
        say(f"Wrote {folder}.")
