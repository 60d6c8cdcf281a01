"""Build the course as static pages, on which the steppers are HTML players."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from nbconvert import HTMLExporter
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from clusterlib.course import notebooks

_MARK = '<meta content="clusterlib" name="generator"/>'
_TEMPLATE = (
    """
{%- extends "lab/index.html.j2" -%}
{%- block html_head_js_requirejs -%}{%- endblock -%}
{%- block html_head_js_mermaidjs -%}{%- endblock -%}
{%- block html_head_css -%}"""
    + _MARK
    + """
<style>
  main { max-width: 980px; margin: auto; }
  .jp-InputPrompt, .jp-OutputPrompt { display: none !important; }
  .jp-MarkdownOutput { font-size: 16px; }
  .jp-RenderedImage img { max-width: 100%; height: auto; }
</style>
{%- endblock -%}
"""
)
_LESSON_LINK = re.compile(r"\[([^\]]*)\]\((?:\./)?([\w.-]+)\.ipynb(#[^)]*)?\)")
_NOTICE = (
    "*In this static copy, the steppers play, rewind and quiz you. To run code, do the exercises, "
    "click on a picture or change a parameter, open the notebooks with `clusterlib lab`.*"
)


def build_site(lessons: Sequence[Path], folder: Path) -> Iterator[str]:
    """Run the lessons, and write a page for each and an index, saying what was done."""
    pages = {path.stem: notebooks.read(path) for path in lessons}
    for name in [*pages, "index"]:
        target = folder / f"{name}.html"
        if target.exists() and _MARK.encode() not in target.read_bytes():
            raise ValueError(f"{target} is not a page of an earlier build. Choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)

    links = [f"[{_title(page) or name}]({name}.html)" for name, page in pages.items()]
    for position, (name, page) in enumerate(pages.items()):
        notebooks.run(page, {"CLUSTERLIB_STATIC_PLAYERS": "1"})
        _make_static(page, list(pages))
        before, after = links[:position][-1:], links[position + 1 :][:1]
        menu = [*(f"← {a}" for a in before), "[Contents](index.html)", *(f"{a} →" for a in after)]
        page.cells.insert(0, new_markdown_cell(" · ".join(menu) + f"\n\n{_NOTICE}"))
        page.cells.append(new_markdown_cell("---\n" + " · ".join(menu)))
        yield _write(page, folder / f"{name}.html")
    contents = "\n\n".join(["# How clustering algorithms work", _NOTICE, *links])
    yield _write(new_notebook(cells=[new_markdown_cell(contents)]), folder / "index.html")


def _title(page: NotebookNode) -> str:
    prose = "\n".join(cell.source for cell in page.cells if cell.cell_type == "markdown")
    heading = re.search(r"^# (.+)", prose, flags=re.MULTILINE)
    return heading[1] if heading else ""


def _make_static(page: NotebookNode, names: list[str]) -> None:
    """Point links at the other pages, and show a picture in place of each live widget."""

    def relink(link: re.Match[str]) -> str:
        text, name, anchor = link.groups("")
        return f"[{text}]({name}.html{anchor})" if name in names else text

    notebooks.drop_widgets(page)
    for cell in page.cells:
        if cell.cell_type == "markdown":
            cell.source = _LESSON_LINK.sub(relink, cell.source)


def _write(page: NotebookNode, target: Path) -> str:
    page.metadata.title = _title(page) or target.stem
    exporter = HTMLExporter(raw_template=_TEMPLATE)
    exporter.log.addFilter(lambda record: "Alternative text" not in record.getMessage())
    target.write_text(exporter.from_notebook_node(page)[0], encoding="utf-8")
    return f"Wrote {target}"
