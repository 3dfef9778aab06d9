"""One file for each way of asking a GPU. A new vendor is one new file and one entry in `vendors.py`."""
