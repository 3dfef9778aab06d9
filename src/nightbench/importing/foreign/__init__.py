"""The histories that other benchmarking tools keep. `formats.py` lists them."""
