"""Deciding cheaply whether, and where, a frame may hold text."""
