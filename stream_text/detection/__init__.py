"""The job behind `stream-text detect`."""
