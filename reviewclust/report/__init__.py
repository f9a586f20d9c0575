"""The report: plain summary data, then templates."""
