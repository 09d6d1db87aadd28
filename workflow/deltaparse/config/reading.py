"""Reads config files, refuses YAML that would be misread or would take long to check, and words what is wrong."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from pydantic import (
    ValidationError,
)

from deltaparse.errors import ConfigError, short

MOST_BYTES, MOST_LEVELS, MOST_VALUES = 1_000_000, 30, 200_000


def _check(path: Path, root: yaml.Node) -> None:
    """Visits every value as often as aliases repeat it."""
    waiting = [(root, 0)]
    for _ in range(MOST_VALUES):
        if not waiting:
            return
        node, level = waiting.pop()
        if level > MOST_LEVELS:
            raise RecursionError
        if isinstance(node, yaml.SequenceNode):
            waiting += ((item, level + 1) for item in node.value)
        elif isinstance(node, yaml.MappingNode):
            lines: dict[str, int] = {}
            for key, value in node.value:
                line = key.start_mark.line + 1
                if not isinstance(key, yaml.ScalarNode):
                    raise ConfigError(f"{path}, line {line}: a key must be a plain name")
                if key.value in lines and key.value != "<<":
                    twice = f"the key {short(key.value)} is given twice, first on line {lines[key.value]}"
                    raise ConfigError(f"{path}, line {line}: {twice}; join the two, or the first would be lost")
                lines[key.value] = line
                waiting.append((value, level + 1))
    raise ConfigError(f"{path}: it has over {MOST_VALUES:,} values, once its aliases are written out")


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as stream:
            data = stream.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise ConfigError(f"{path}: a config file may have at most {MOST_BYTES:,} bytes")
        loader = yaml.SafeLoader(data)
        if root := loader.get_single_node():
            _check(path, root)
        content = (loader.construct_document(root) if root else None) or {}
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None
    except RecursionError:
        raise ConfigError(f"{path}: it is nested too deeply; the limit is {MOST_LEVELS} levels") from None
    except (yaml.YAMLError, ValueError) as error:
        raise ConfigError(f"{path}: not valid YAML: {' '.join(str(error).split())[:400]}") from None
    if not isinstance(content, dict):
        raise ConfigError(f"{path}: a config file must be a mapping of keys to values")
    return content


def read_arguments(arguments: Iterable[str]) -> dict[str, Any]:
    """The mappings, lists and nulls among arguments such as `datasets={mine: {max_words: null}}`, as in a file."""
    values = {}
    for argument in arguments:
        key, _, text = argument.partition("=")
        with suppress(yaml.YAMLError, ValueError):
            if isinstance(value := yaml.safe_load(text), dict | list | None):
                values[key] = value
    return values


_MOST_MESSAGES = 3


def explain(error: ValidationError) -> str:
    messages = []
    for problem in error.errors():
        # Pydantic's locations also name the branches of unions, which are no keys.
        key = ".".join(str(part) for part in problem["loc"] if not set(str(part)) & set("<["))
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] not in ("value_error", "missing"):
            message += f", not {short(problem['input'])}"
        messages.append(f"{key}: {message}" if key else message)
    if len(messages) > _MOST_MESSAGES:
        messages[_MOST_MESSAGES:] = [f"and {len(messages) - _MOST_MESSAGES} more"]
    return "; ".join(messages)
