"""What people ask for, from any front end: each function does the work and returns it, and prints nothing."""
