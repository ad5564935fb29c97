"""The job behind `stream-text captions`."""
