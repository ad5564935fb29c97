"""Sinks: rows, overlays, and the files that hold them."""
