"""Common-friend counts for every friendship, as SuiteSparse:GraphBLAS's masked product."""

import numpy as np
from suitesparse_graphblas import check_status, ffi, initialize, lib, matrix

initialize(memory_manager="numpy")


def _pointer(kind, array):
    return ffi.from_buffer(f"{kind}[]", array)


def matrix_of(rows, columns, size):
    made = matrix.matrix_new(lib.GrB_BOOL, size, size)
    places = (_pointer("uint64_t", side.astype(np.uint64)) for side in (rows, columns))
    ones = _pointer("bool", np.ones(len(rows), bool))
    check_status(made, lib.GrB_Matrix_build_BOOL(made[0], *places, ones, len(rows), lib.GrB_LOR))
    return made


def masked_product(friends, mask, size):
    counts = matrix.matrix_new(lib.GrB_INT64, size, size)
    how = ffi.NULL, lib.GxB_PLUS_PAIR_INT64, friends[0], friends[0], lib.GrB_DESC_ST1
    check_status(counts, lib.GrB_mxm(counts[0], mask[0], *how))
    check_status(counts, lib.GrB_Matrix_wait(counts[0], lib.GrB_MATERIALIZE))
    return counts


def values_in(counts):
    values = np.empty(matrix.matrix_nvals(counts), np.int64)
    into = _pointer("int64_t", values), ffi.new("uint64_t*", len(values))
    check_status(counts, lib.GrB_Matrix_extractTuples_INT64(ffi.NULL, ffi.NULL, *into, counts[0]))
    return values
