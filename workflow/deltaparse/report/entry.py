"""A row of a table or a series of a figure: one variant of a tree file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from deltaparse.files import resource_table


def published(dataset: str, result: str | None) -> float | None:
    rows = resource_table("published.tsv")
    return next((float(row["value"]) for row in rows if (row["dataset"], row["result"]) == (dataset, result)), None)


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
    target: str = ""
    """The causal model, if there is one."""
    extra: dict[str, Any] = field(default_factory=dict)
    """More columns that tell it from its neighbours, such as the constraints that are on."""
    is_control: bool = False
    is_own: bool = False
    """Whether these are the system's own constraints."""
    files: tuple[str, ...] = ()
    """Its sentences, its trees and its control's trees, within the results folder."""

    @classmethod
    def from_first_release(cls, fields: Mapping[str, Any]) -> "Entry":
        """Release 0.1.0 kept all of a system's variants in one file, and all the controls in another."""
        dataset, trees = fields["dataset"], f"trees/{fields['dataset']}"
        files = f"sentences/{dataset}.conllu", f"{trees}/{fields['system']}.parquet", f"{trees}/control.parquet"
        return cls(**fields, files=files)

    @property
    def control(self) -> "Entry":
        """`distance` under the same constraints and decoder."""
        sentences, _, trees = self.files
        return replace(
            self,
            label=f"control: distance, {self.constraints}",
            system="distance",
            variant=self.constraints,
            remarks="",
            published=None,
            target="",
            extra={key: value for key, value in self.extra.items() if key in ("adjacent", "function", "decoder")},
            is_control=True,
            files=(sentences, trees, trees),
        )
