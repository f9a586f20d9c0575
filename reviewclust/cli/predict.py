"""The `predict` command."""

from pathlib import Path

from reviewclust.cli import results, terminal
from reviewclust.model.format import load_model, model_file
from reviewclust.model.scoring import ScoringOptions, score_files
from reviewclust.tables import TableWriter


def run_prediction(
    folder: Path, paths: list[Path], out: Path | None, options: ScoringOptions, scheduler: str | None
) -> None:
    model, file = load_model(folder), model_file(folder)
    files = results.input_files(paths, file.parent)
    out = out or file.parent / results.PREDICTIONS
    results.refuse_to_replace([out], [*files, *results.model_files(folder)])
    writer = TableWriter(out)
    with terminal.progress() as step:
        step("Predicting")
        if scheduler is None:
            with writer:
                tally = score_files(model, files, options, writer.write)
        else:
            from reviewclust.cluster import connect, score_on_workers

            with connect(scheduler) as client:
                tally = score_on_workers(client, file, files, options, out)
    terminal.show_tally(tally, out)
