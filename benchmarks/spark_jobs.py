"""Top 10 for everyone on two one-core workers of 2 GB, beside the textbook Spark SQL job."""

import json
import os
import shutil
import sys
import threading
import time
from contextlib import contextmanager, suppress
from functools import partial
from urllib.request import urlopen

import polars as pl
import psutil
from measure import WORK, file_of, heading, peak_megabytes, ratio, row, timed
from pyspark.sql import SparkSession

from graphfriends import FriendGraph
from graphfriends import spark as jobs

OUT = WORK / "spark-output"
TEXTBOOK = """
    WITH friends AS (SELECT a, b FROM {pairs} WHERE a <> b
                     UNION SELECT b, a FROM {pairs} WHERE a <> b),
    paths AS (SELECT x.a, y.b, count(*) AS mutual FROM friends x JOIN friends y ON x.b = y.a
              WHERE x.a <> y.b GROUP BY x.a, y.b),
    ranked AS (SELECT *, row_number() OVER (PARTITION BY a ORDER BY mutual DESC, b) AS position
               FROM paths LEFT ANTI JOIN friends USING (a, b))
    SELECT string(a) AS person, position, string(b) AS suggestion, mutual
    FROM ranked WHERE position <= 10"""


def ours(session, file, **options):
    rows = jobs.suggest_all(jobs.read_friendships(session, file), **options)
    rows.write.parquet(str(OUT), "overwrite")


def textbook(session, file):
    pairs = session.read.csv(str(file), "a int, b int", sep="\t")
    session.sql(TEXTBOOK, pairs=pairs).write.parquet(str(OUT), "overwrite")


def check(file, **options):
    found = pl.read_parquet(OUT / "*.parquet").sort(pl.col("person").cast(int), "position")
    assert found.equals(FriendGraph.from_files(file).suggest_all(**options))
    shutil.rmtree(OUT)


def children(word):
    found = []
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            found += [child] * any(word in part for part in child.cmdline())
    return found


def stages(session, query=""):
    context = session.sparkContext
    return json.load(
        urlopen(f"{context.uiWebUrl}/api/v1/applications/{context.applicationId}/stages{query}")
    )


@contextmanager
def watching_workers():
    peaks, done = [0], threading.Event()

    def watch():
        while not done.wait(1):
            peaks.extend(peak_megabytes(worker.pid) for worker in children("pyspark.daemon"))

    threading.Thread(target=watch).start()
    try:
        yield peaks
    finally:
        done.set()


def textbook_time(session, file, limit):
    cut_off = threading.Timer(limit, session.sparkContext.cancelAllJobs)
    cut_off.start()
    try:
        seconds = timed(partial(textbook, session, file))[0]
    except Exception:
        if cut_off.is_alive():
            raise
        return None
    finally:
        cut_off.cancel()
    check(file)
    return seconds


def with_an_executor_killed(session, file):
    rows = jobs.suggest_all(jobs.read_friendships(session, file))
    writer = threading.Thread(target=rows.write.parquet, args=(str(OUT), "overwrite"))
    executor = children("CoarseGrainedExecutorBackend")[0]
    writer.start()
    while not session.sparkContext.statusTracker().getActiveJobsIds():
        time.sleep(0.01)
    time.sleep(0.5)
    executor.kill()
    writer.join()
    check(file)
    lost = sum(stage["numFailedTasks"] for stage in stages(session))
    print(f"\nAn executor killed in mid-job failed {lost} tasks, and the rows are the same.")


def cluster():
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    settings = {
        "spark.executor.memory": "2g",
        "spark.log.level": "OFF",
        "spark.ui.showConsoleProgress": False,
    }
    return SparkSession.builder.master("local-cluster[2,1,2048]").config(map=settings).getOrCreate()


def learned_spark():
    file, learned = file_of("medium"), {"rank": "learned", "model": WORK / "spark-model.json"}
    FriendGraph.from_files(file).train(output=learned["model"])
    with cluster() as session:
        times = []
        for options in ({}, learned) * 2:  # the first round warms both up
            times.append(timed(partial(ours, session, file, **options))[0])
            check(file, **options)
    heading("Graph", "`mutual`", "`learned`", "Ratio")
    row("medium", *times[2:], ratio(times[3] / times[2], at_most=4))


def spark():
    with cluster() as session:
        warm_up = WORK / "warm-up.txt"
        warm_up.write_text("".join(file_of("medium").read_text().splitlines(True)[:20_000]))
        ours(session, warm_up)
        textbook(session, warm_up)
        with_an_executor_killed(session, file_of("medium"))
        ours(session, warm_up)  # its replacement is new
        heading(
            "Graph",
            "graphfriends",
            "Shuffled",
            "Python worker",
            "Task in the JVM",
            "Textbook",
            "Ratio",
        )
        for name, target in (("medium", 5), ("large", None), ("hub", 20)):
            file, before = file_of(name), len(stages(session))
            with watching_workers() as peaks:
                seconds = timed(partial(ours, session, file))[0]
            check(file)
            ran = stages(session, "?withSummaries=true&quantiles=1")[:-before]
            shuffled = sum(stage["shuffleWriteBytes"] for stage in ran)
            in_jvm = max(
                s.get("taskMetricsDistributions", {}).get("peakExecutionMemory", [0])[0]
                for s in ran
            )
            peer = ["not run", ""]
            if target:
                limit = min(900, 1.05 * target * seconds) if name == "hub" else 900
                theirs = textbook_time(session, file, limit)
                peer = (
                    [theirs, ratio(theirs / seconds, target)]
                    if theirs
                    else [f"over {limit:.0f} s", "over " + ratio(limit / seconds, target)]
                )
            row(
                name,
                seconds,
                f"{shuffled / 1e6:,.0f} MB",
                f"{max(peaks)} MB",
                f"{in_jvm / 1e6:.0f} MB",
                *peer,
            )
