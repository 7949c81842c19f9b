"""One HTML page about a dataset. It holds the quotations themselves, and counts them in the reader's browser."""
