"""The guarded local server that the live page and the search page share."""
