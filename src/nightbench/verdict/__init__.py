"""Statistics that turn measurements into verdicts. Nothing here reads a file or a database."""
