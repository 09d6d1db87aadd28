"""Keeps the import paths of releases 0.1.0 and 0.2.0 working: those that their docs and their projects use."""

import sys
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

# Each module that is gone, and those that have its names now.
MOVED = {
    "config.decoding": ["systems", "decode.constraints"],
    "config.scorers": ["methods.base", "methods"],
    "config.workflow": ["study.config", "config.merging"],
    "scorers": [],
    "scorers.base": ["methods.base", "methods.resources", "methods.scoring"],
    "store": [],
    "store.scores": ["study.formats"],
    "store.trees": ["study.formats"],
    "training": [],
    "training.weights": ["stored"],
}
_OLD_PROJECT = (
    "deltaparse: an earlier release laid out this project; run `deltaparse upgrade` here, which loses nothing"
)


class _Finder(MetaPathFinder, Loader):
    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, name = fullname.partition(".")
        if package == "deltaparse" and (name in MOVED or name == "pipeline"):
            return ModuleSpec(fullname, self, is_package=True)
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__.removeprefix("deltaparse.")
        if name == "pipeline":
            # Only the rules that those releases copied into a project import it. Snakemake prints this as one line.
            raise SystemExit(_OLD_PROJECT)
        for home in MOVED[name]:
            names = vars(import_module(f"deltaparse.{home}"))
            vars(module).update({key: value for key, value in names.items() if not key.startswith("_")})
        if name == "config.workflow":
            vars(module)["validate"] = module.Config.of


def install() -> None:
    sys.meta_path.append(_Finder())
