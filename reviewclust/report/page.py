"""The report as one HTML page."""

import base64
import hashlib
from typing import Any

from markupsafe import Markup

from reviewclust.report.digest.whole import Digest, make_digest
from reviewclust.report.templating import TEMPLATES, assets
from reviewclust.training.records import Run

MAX_BYTES = 5_000_000
TASK_BYTES = 2_200_000  # for the sections of all tasks together
_RESERVE = 20_000
_ROOM_STEP = 100_000  # so coarse that the length of a timing all but never changes what is kept
_SCRIPTS = "elements lexicon reader terms passages search lists topics navigation"


def render_report(run: Run, summary: dict[str, Any]) -> str:
    return render_digest(make_digest(run, summary))


def render_digest(digest: Digest) -> str:
    """Every visible part has a bounded size, and the terms and passages share the bytes that are left."""
    script = assets(*(f"{name}.js" for name in _SCRIPTS.split()))
    visible = TEMPLATES.get_template("page.html").render(
        vars(digest),
        task_sections=_task_sections(digest),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    room = (MAX_BYTES - _RESERVE - len(visible.encode())) // _ROOM_STEP * _ROOM_STEP
    passages = None
    if digest.passages:
        lists, size = digest.passages.lists_within(room // 3)
        room -= size
        # Search must find every term that counts before it finds passages.
        sentences, size = digest.passages.sentences_within(room - digest.lexicon.least_room())
        room -= size
        passages = {"lists": lists, "sentences": sentences, "filler": digest.passages.filler}
    return visible + TEMPLATES.get_template("data.html").render(
        lexicon=digest.lexicon.packed(room), passages=passages
    )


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
