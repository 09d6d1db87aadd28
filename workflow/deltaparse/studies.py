"""Lets each study plan itself, over one inventory. The Snakefile starts here."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from deltaparse.profile.plan import ProfilePlan
from deltaparse.study.config import Config
from deltaparse.study.plan.comparison import ComparisonPlan
from deltaparse.study.plan.cpmi import CpmiPlan
from deltaparse.study.plan.inventory import Inventory
from deltaparse.study.plan.languages import LanguagesPlan
from deltaparse.study.plan.paper import PaperPlan
from deltaparse.study.plan.results import Results


@dataclass(frozen=True)
class Plans:
    inventory: Inventory
    results: Results
    paper: PaperPlan
    comparison: ComparisonPlan | None
    cpmi: CpmiPlan
    languages: LanguagesPlan
    profile: ProfilePlan


def plan_studies(values: Mapping[str, Any]) -> Plans:
    """Check the values of config, and plan all that they allow. Nothing runs until a target asks for it."""
    config = Config.of(values)
    inventory = Inventory(config)
    results = Results(inventory)
    paper = PaperPlan(results)
    plans = Plans(
        inventory=inventory,
        results=results,
        paper=paper,
        comparison=ComparisonPlan(results, config.compare, paper.dataset) if config.compare else None,
        cpmi=CpmiPlan(results),
        languages=LanguagesPlan(results),
        profile=ProfilePlan(inventory),
    )
    inventory.check()
    return plans
