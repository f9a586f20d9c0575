"""Sets of allowed weights, and the exact steps onto them."""
