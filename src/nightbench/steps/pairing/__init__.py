"""Two versions measured in turn: the one engine of the gate, of confirming and of bisecting."""
