"""A row of a table or a series of a figure, as planned."""

from dataclasses import dataclass, field, replace
from typing import Any

# The tree file that holds `distance` under every constraint set that a dataset's systems use.
CONTROL = "control"


@dataclass(frozen=True)
class Entry:
    label: str
    dataset: str
    system: str
    variant: str
    constraints: str
    remarks: str = ""
    """The models and settings that a reader must know of."""
    obstacle: str | None = None
    """Why it was not run."""
    subsample: int | None = None
    max_words: int | None = None
    published: float | None = None
    cite: str = ""
    """The dataset of the published figure."""
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def files(self) -> tuple[str, str, str]:
        trees = f"trees/{self.dataset}"
        return f"sentences/{self.dataset}.conllu", f"{trees}/{self.system}.parquet", f"{trees}/{CONTROL}.parquet"

    @property
    def control(self) -> "Entry":
        """`distance` under the same constraints and decoder."""
        label = f"control: distance, {self.constraints}"
        extra = {key: value for key, value in self.extra.items() if key in ("adjacent", "function", "decoder")}
        return replace(
            self, label=label, system=CONTROL, variant=self.constraints, remarks="", published=None, extra=extra
        )
