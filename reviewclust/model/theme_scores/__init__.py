"""Share each prediction out among the themes."""

from reviewclust.model.theme_scores.shares import Shares, score_themes, theme_clauses
from reviewclust.model.theme_scores.table import themes_table

__all__ = ["Shares", "score_themes", "theme_clauses", "themes_table"]
