"""The sample as whole words, from which both synonym sets and themes start."""
