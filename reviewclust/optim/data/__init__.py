"""How solvers reach X: products, column norms and sums by group."""
