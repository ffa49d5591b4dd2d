"""Reads friend lists as people have them.

`sources` finds the text, `decide` weighs the evidence in it and gives a `Dialect`, and `parse`
applies one. `scan` has the kernels that touch bytes, and `text` wraps them.
"""
