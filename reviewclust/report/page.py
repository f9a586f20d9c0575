"""The report as one HTML page."""

import base64
import hashlib
from typing import Any

from markupsafe import Markup

from reviewclust.report.digest.whole import Digest, make_digest
from reviewclust.report.templating import TEMPLATES, assets
from reviewclust.training.run import Run

MAX_BYTES = 5_000_000
TASK_BYTES = 2_200_000  # for the sections of all tasks together
_RESERVE = 20_000
_ROOM_STEP = 100_000  # so coarse that the length of a timing all but never changes what is kept
_SCRIPTS = ("elements.js", "lexicon.js", "reader.js", "terms.js", "search.js", "lists.js", "navigation.js")


def render_report(run: Run, summary: dict[str, Any]) -> str:
    return render_digest(make_digest(run, summary))


def render_digest(digest: Digest) -> str:
    """Every visible part has a bounded size, and the lexicon gets the bytes that are left."""
    script = assets(*_SCRIPTS)
    visible = TEMPLATES.get_template("page.html").render(
        vars(digest),
        task_sections=_task_sections(digest),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    room = (MAX_BYTES - _RESERVE - len(visible.encode())) // _ROOM_STEP * _ROOM_STEP
    return visible + TEMPLATES.get_template("lexicon.html").render(lexicon=digest.lexicon.packed(room))


def _task_sections(digest: Digest) -> list[Markup]:
    """Of as many tasks as there is room for, and at least of one."""
    sections: list[Markup] = []
    room = TASK_BYTES
    for task in digest.tasks:
        html = TEMPLATES.get_template("task.html").render(vars(digest), task=task)
        room -= len(html.encode())
        if sections and room < 0:
            break
        sections.append(Markup(html))
    return sections
