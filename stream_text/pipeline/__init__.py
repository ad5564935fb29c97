"""Threads, and the order of the stages."""
