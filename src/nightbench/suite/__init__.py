"""Suite file → validated model → cases."""
