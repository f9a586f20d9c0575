"""Related regressions, drawn towards a few shared centres."""
