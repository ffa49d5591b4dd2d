"""Both jobs with polars and sparse_dot_topn, on integer ids: polars_jobs.py JOB INPUT OUTPUT"""

import os
import sys

import numpy as np
import polars as pl


def factors(low, high, size):
    """[A I] @ [A; -BIG (A + I)] counts paths, and sinks friends and self below zero."""
    from scipy import sparse

    ends = (
        np.concatenate([low, high]).astype(np.int32),
        np.concatenate([high, low]).astype(np.int32),
    )
    friends = sparse.csr_matrix((np.ones(2 * len(low), np.int32), ends), (size, size))
    identity = sparse.identity(size, np.int32, "csr")
    left = sparse.hstack([friends, identity], "csr")
    return left, sparse.vstack([friends, -(2**24) * (friends + identity)], "csr")


def top_ten(left, right):
    from sparse_dot_topn import sp_matmul_topn

    return sp_matmul_topn(left, right, 10, threshold=0, sort=True, n_threads=os.cpu_count())


def suggest(pairs):
    top = top_ten(*factors(pairs["a"].to_numpy(), pairs["b"].to_numpy(), pairs["b"].max() + 1))
    people = np.repeat(np.arange(top.shape[0]), np.diff(top.indptr))
    positions = np.arange(top.nnz) - top.indptr[people] + 1
    return pl.DataFrame(
        {"person": people, "position": positions, "suggestion": top.indices, "mutual": top.data}
    )


def common(pairs):
    a, b = pairs["a"].to_numpy(), pairs["b"].to_numpy()
    rank = np.bincount(np.concatenate([a, b])).argsort(kind="stable").argsort().astype(np.int32)
    swap = rank[a] > rank[b]
    up = pl.LazyFrame(
        {"a": np.where(swap, b, a), "b": np.where(swap, a, b), "rank": np.maximum(rank[a], rank[b])}
    )
    wedges = up.join(up.rename({"b": "c"}), on="a").filter(pl.col("rank") < pl.col("rank_right"))
    triangles = wedges.join(up, left_on=["b", "c"], right_on=["a", "b"], how="semi")
    triangles = triangles.collect(engine="streaming").lazy()
    sides = pl.concat(
        triangles.select(a=pl.min_horizontal(x, y), b=pl.max_horizontal(x, y), c=z)
        for x, y, z in ("abc", "acb", "bca")
    )
    lists = sides.group_by("a", "b").agg(mutual=pl.len(), common=pl.col("c").sort())
    text = '["' + pl.col("common").cast(pl.List(pl.String)).list.join('","') + '"]'
    rows = pairs.lazy().join(lists, on=["a", "b"], how="left").sort("a", "b")
    return rows.select(
        person="a", other="b", mutual=pl.col("mutual").fill_null(0), common=text.fill_null("[]")
    ).collect()


if __name__ == "__main__":
    job, source, target = sys.argv[1:]
    listed = pl.read_csv(
        source, separator="\t", has_header=False, schema={"x": pl.Int32, "y": pl.Int32}
    )
    ordered = listed.select(a=pl.min_horizontal("x", "y"), b=pl.max_horizontal("x", "y"))
    distinct = ordered.filter(pl.col("a") != pl.col("b")).unique()
    {"suggest": suggest, "common": common}[job](distinct).write_csv(target, separator="\t")
