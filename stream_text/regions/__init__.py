"""Extremal regions: finding them, describing them, and picking out characters."""
