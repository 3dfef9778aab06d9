"""The manual's links and anchors, and the pages that code and examples point to."""

import re
from functools import cache
from urllib.parse import urlsplit

import pytest
from markdown_it import MarkdownIt

from nightbench.locations import shipped

ROOT = shipped()
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@cache
def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def links_of(page):
    """Each as a file and an anchor, without those to other sites."""
    inline = (child for token in tokens_of(page) for child in token.children or ())
    found = [urlsplit(to) for each in inline if (to := each.attrGet("href") or each.attrGet("src"))]
    return [
        ((page.parent / to.path).resolve() if to.path else page, to.fragment) for to in found if not to.scheme
    ]


def anchors_of(page):
    """As GitHub makes them."""
    tokens = tokens_of(page)
    titles = (tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def dead(links):
    return [(file, at) for file, at in links if not file.exists() or (at and at not in anchors_of(file))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    assert dead(links_of(page)) == []


def test_pages_that_code_and_examples_name_exist():
    files = [file for folder in ("src", "include") for file in (ROOT / folder).rglob("*.*")]
    texts = (file.read_text() for file in files if file.suffix in (".py", ".yaml", ".yml", ".html", ".md"))
    named = [each for text in texts for each in re.findall(r"\b(docs/[\w/-]+\.md)(?:#([\w-]+))?", text)]
    assert named
    assert dead((ROOT / file, anchor) for file, anchor in named) == []


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) - {file for file, _ in links_of(PAGES[0])} == set()


def test_every_picture_is_shown():
    assert (
        set((ROOT / "docs/images").iterdir()) - {file for page in PAGES for file, _ in links_of(page)}
        == set()
    )
