"""The manual's links. Other tests run its commands, and check its figures."""

import re

import pytest

from helpers import REPOSITORY, run

PAGES = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/*.md"), REPOSITORY / "config/README.md"]


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose)}


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.relative_to(REPOSITORY).as_posix())
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]*)#?([^)"]*)', page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{path}#{anchor}"


def test_help_starts_with_the_three_jobs_and_groups_the_options_of_parse():
    page = run("deltaparse", "--help").stdout
    first = re.search(r"Start here:\n(.*?)\n\n", page, re.DOTALL)[1]
    assert [line.split()[0] for line in first.splitlines()] == ["parse", "adapt", "profile", "init", "audit"]
    assert "..." not in page.partition("\n")[2]
    options = run("deltaparse", "parse", "--help").stdout
    assert options.index("--output") < options.index("Reading the input:") < options.index("--language")
