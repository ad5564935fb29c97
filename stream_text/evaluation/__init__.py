"""Scoring a method, or saved boxes, against labelled pictures."""
