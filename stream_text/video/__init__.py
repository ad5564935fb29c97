"""Decoding and encoding with PyAV."""
