"""Lists what a program may rely on."""

import inspect
import json
from functools import cached_property

import typer

import deltaparse
from deltaparse.cli import app
from deltaparse.study.config import Config
from deltaparse.study.formats import read_scores


def arguments(function):
    """Each as its name, how it is passed, and its default."""
    found = inspect.signature(function).parameters.values()
    return [
        [each.name, each.kind.name, "required" if each.default is each.empty else repr(each.default)] for each in found
    ]


def python_names():
    found = {"read_scores": arguments(read_scores)}
    for name in deltaparse.__all__:
        value = getattr(deltaparse, name)
        found[name] = arguments(value) if callable(value) and name != "DeltaparseError" else []
        for member, each in vars(value).items() if inspect.isclass(value) else ():
            if not member.startswith("_"):
                is_method = inspect.isroutine(each) and not isinstance(each, cached_property)
                found[f"{name}.{member}"] = arguments(getattr(value, member)) if is_method else []
    return found


def commands():
    found = {name: each for name, each in typer.main.get_command(app).commands.items() if not each.hidden}
    return {name: [flag for each in command.params for flag in each.opts] for name, command in found.items()}


def config_keys():
    schema = Config.model_json_schema()
    return {name: list(section["properties"]) for name, section in {"Config": schema, **schema["$defs"]}.items()}


def interface():
    return {"python": python_names(), "commands": commands(), "config": config_keys()}


if __name__ == "__main__":
    print(json.dumps(interface()))
