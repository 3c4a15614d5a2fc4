"""Lets MkDocs build pages whose links are written for the repository, and keeps the site whole."""

import posixpath
import re
from pathlib import Path

from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File

ROOT = Path(__file__).parents[2]
_OUTSIDE_DOCS = (
    "README.md",
    "CHANGELOG.md",
    "NOTICE",
    "examples/**/README.md",
    "benchmarks/results/*.md",
)
_RENAMED = {"README.md": "index.md", "NOTICE": "NOTICE.txt"}
_RELATIVE_LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#]+")
_LOAD_FROM_ANOTHER_HOST = re.compile(r"<(?:script|link|img|iframe)\b[^>]*=\"(?:https?:)?//[^\"]*")


def on_files(files, config):
    for pattern in _OUTSIDE_DOCS:
        for path in ROOT.glob(pattern):
            files.append(File.generated(config, _in_site(path), abs_src_path=str(path)))
    return files


def on_page_markdown(markdown, page, **_):
    folder = Path(page.file.abs_src_path).parent

    def moved(link):
        target = Path(posixpath.normpath((folder / link[0]).as_posix()))
        return posixpath.relpath(_in_site(target), posixpath.dirname(page.file.src_uri) or ".")

    return _RELATIVE_LINK.sub(moved, markdown)


def on_post_page(html, page, **_):
    if found := _LOAD_FROM_ANOTHER_HOST.search(html):
        raise PluginError(f"{page.file.src_uri} loads from another host: {found[0]}")


def _in_site(path):
    name = path.relative_to(ROOT).as_posix()
    return _RENAMED.get(name, name.removeprefix("docs/"))
