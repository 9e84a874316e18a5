"""A batch's folder: one run and one score for each task, and the sheets over all of them."""

from pathlib import Path

from pydantic import BaseModel

from foam_agent.errors import RefusedError
from foam_agent.files import write_atomically, write_csv
from foam_agent.foambench.scores import TaskScore
from foam_agent.foambench.sheet import Conditions, ScoreSheet
from foam_agent.runs.folder import RunFolder


class Batch(BaseModel, frozen=True):
    root: Path

    @classmethod
    def open(cls, root: Path, conditions: Conditions) -> "Batch":
        """A new batch, or the one that was started there under the same conditions."""
        marker = root / "batch.json"
        if marker.is_file():
            earlier = Conditions.model_validate_json(marker.read_bytes())
            if differing := [
                name for name, value in conditions if name != "dataset" and value != getattr(earlier, name)
            ]:
                raise RefusedError(
                    f"The batch in {root} has another {differing[0]}. Give --out a new folder."
                )
        elif root.exists() and (not root.is_dir() or any(root.iterdir())):
            raise RefusedError(f"{root} is not an empty folder, and holds no batch to go on with")
        write_atomically(marker, conditions.model_dump_json(indent=1).encode())
        return cls(root=root.resolve())

    def run_folder(self, task: str) -> Path:
        return self.root / "runs" / task

    def score(self, task: str) -> TaskScore | None:
        path = self._score_file(task)
        return TaskScore.model_validate_json(path.read_bytes()) if path.is_file() else None

    def is_finished(self, task: str) -> bool:
        """A run that lost its server or its disk has a score, but that says nothing about the task."""
        folder = RunFolder(root=self.run_folder(task))
        return bool(self.score(task)) and folder.record_file.exists() and not folder.load().is_cut_short

    def keep(self, score: TaskScore) -> None:
        write_atomically(self._score_file(score.name), score.model_dump_json(indent=1).encode())

    def write(self, sheet: ScoreSheet) -> None:
        write_atomically(self.root / "scores.json", sheet.model_dump_json(indent=1).encode())
        write_csv(
            self.root / "tasks.csv",
            [score.model_dump(exclude={"field_nmse", "trends"}) for score in sheet.tasks],
        )
        write_csv(self.root / "families.csv", sheet.table())
        _plot(sheet, self.root / "scores.png")

    def _score_file(self, task: str) -> Path:
        return self.root / "scores" / f"{task}.json"


def _plot(sheet: ScoreSheet, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 2.2 + 0.45 * len(sheet.families)), layout="constrained")
    scores, loops = figure.subplots(1, 2, width_ratios=(2, 1))
    rows = range(len(sheet.families))
    for offset, (label, metric) in enumerate(
        {"M_exec": "m_exec", "M_NMSE": "m_nmse", "Success": "success"}.items()
    ):
        heights = [getattr(means, metric) for means in sheet.families.values()]
        scores.barh([row + 0.27 * (offset - 1) for row in rows], heights, height=0.25, label=label)
    scores.set_yticks(rows, list(sheet.families), parse_math=False)
    scores.set(xlim=(0, 1), title=f"Scores on {sheet.overall.tasks} tasks")
    scores.invert_yaxis()
    figure.legend(loc="outside lower left", ncols=3, frameon=False)
    loops.bar([str(count) for count in sheet.iterations], list(sheet.iterations.values()), color="grey")
    loops.set(xlabel="Reviewer iterations", ylabel="Tasks")
    figure.savefig(path, dpi=120)
