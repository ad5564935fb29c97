"""The jobs behind `stream-text index`, `search` and `status`. Searching loads none of the heavy libraries."""
