"""Runs a whole-graph job on Spark, in a session of its own."""

import os
import shutil
import sys
import warnings
from typing import Any

from graphfriends import spark as jobs
from graphfriends.cli.options import Cluster, Destination, Source
from graphfriends.cli.talk import say
from graphfriends.engines.spark.arrow import explained
from graphfriends.engines.spark.output import Folder
from graphfriends.model.errors import BadUsage


def run_on_spark(
    job: str, cluster: Cluster, source: Source, destination: Destination, **options: Any
) -> None:
    from pyspark.sql import SparkSession

    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # we use Arrow
    assert cluster.spark and source.files and destination.output
    format = destination.format or "parquet"
    if format not in ("parquet", "hadoop"):
        raise BadUsage("On Spark the format is parquet or hadoop.")
    if "-" in source.files:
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
        inputs = [*source.files, *(options.get("exclude_pairs") or ())]
        folder = Folder(spark, destination.output, cluster.overwrite, inputs)
        friendships = jobs.read_friendships(spark, *source.files, **source.reading.keywords())
        folder.write(getattr(jobs, job)(friendships, **options), format)
        say(f"Wrote {folder}.")
