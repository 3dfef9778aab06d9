"""Ways of running a plan somewhere, behind one protocol."""
