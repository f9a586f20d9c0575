"""Everything that the report shows, as plain records. The templates see nothing else."""
