"""The job behind `stream-text live`. docs/architecture.md draws its threads."""
