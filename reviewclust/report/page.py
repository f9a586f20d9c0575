"""The report as one HTML page."""

from typing import Any

from reviewclust.model.training import Run


def render_report(run: Run, summary: dict[str, Any]) -> str:
    return ""
