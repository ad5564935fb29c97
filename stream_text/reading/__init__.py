"""Turning the picture of a line into text."""
