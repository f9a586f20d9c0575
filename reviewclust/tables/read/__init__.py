"""From paths to tables: files, decoding, and each format."""
