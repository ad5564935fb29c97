"""Following lines of text from frame to frame, and saying what each one is."""
