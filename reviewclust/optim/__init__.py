"""The loss, projections and solvers, on arrays."""
