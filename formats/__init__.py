"""Rows to text and files, with their escaping."""
