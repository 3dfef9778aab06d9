"""The steps after `load`: judging a run, confirming and explaining what it found, and telling people."""
