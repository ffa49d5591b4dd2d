"""Requests, results, errors, the rankings' formulas and the order of names."""
