"""Text, separators, numbers, dates and units, as people and programs write them in tables."""
