"""Runs Python functions as machine code: compiled once by Numba, cached, and on all cores."""
