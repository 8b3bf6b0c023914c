"""Which rows of a file are the table: where it starts and ends, and what in between is not data."""
