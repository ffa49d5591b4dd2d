"""Whole-graph jobs over arrays, on one machine or on Spark."""
