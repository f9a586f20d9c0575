"""What a table holds: where its rows are, which columns matter, and what its ratings mean."""
