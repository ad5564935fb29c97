"""The stages of the texture methods."""
