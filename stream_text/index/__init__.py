"""The jobs behind `stream-text index`, `search` and `status`. Searching loads none of the heavy libraries."""

USUAL_LIMIT, USUAL_TIMEOUT = 100, 120.0
