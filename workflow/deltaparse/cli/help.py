"""Help pages in plain text, with commands and options under headings."""

from collections import defaultdict
from typing import Any

from typer.core import TyperCommand, TyperGroup

# The length at which a command's description is cut in the list of commands.
_LONGEST_DESCRIPTION = 70


def _write_sections(formatter: Any, sections: dict[str, list[tuple[str, str]]]) -> None:
    for heading, lines in sections.items():
        with formatter.section(heading):
            formatter.write_dl(lines)


class CommandsUnderHeadings(TyperGroup):
    """Lists each command under its `rich_help_panel`, in the order in which they were added."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict(list)
        for name, command in self.commands.items():
            heading = getattr(command, "rich_help_panel", None) or "Commands"
            sections[heading].append((name, command.get_short_help_str(_LONGEST_DESCRIPTION)))
        _write_sections(formatter, sections)


class OptionsUnderHeadings(TyperCommand):
    """Lists each option under its `rich_help_panel`. Those that have none come first."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if line := parameter.get_help_record(ctx):
                usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
                heading = getattr(parameter, "rich_help_panel", None) or usual
                sections.setdefault(heading, []).append(line)
        _write_sections(formatter, {heading: lines for heading, lines in sections.items() if lines})
