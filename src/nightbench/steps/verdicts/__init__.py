"""The steps after `load`: judging a run, confirming and explaining what it found, bisecting, and telling people."""
