"""From an awkward file to a saved table and the code for it, as an analyst would go."""

import numpy as np
from playwright.sync_api import expect

import clusterlib as cl

PATIENCE = 180_000


def export(path):
    """Write 90 shops of three kinds, as a German Excel would."""
    rng = np.random.default_rng(0)
    lines = ["Läden in Österreich, März;;;;", ";;;;", "Nr;<b>;$x^$;=1+1;Größe"]
    for number in range(90):
        kind = number % 3
        sales, share = rng.normal([1200 + 900 * kind, 5 - 2 * kind], [90, 0.2])
        town, size = ["<i>Wien</i>", "=2+2", "$a$"][kind], ["groß", "mäßig", "klein"][kind]
        lines.append(f"{number:03};{town};{sales:.2f};{share:.2f};{size}".replace(".", ","))
    path.write_bytes("\r\n".join(lines).encode("cp1252"))
    return path


def run_cell(page, index, code):
    page.evaluate(
        """([index, code]) => {
            const notebook = jupyterapp.shell.currentWidget.content;
            notebook.activeCellIndex = index;
            notebook.activeCell.model.sharedModel.setSource(code);
            return jupyterapp.commands.execute('notebook:run-cell').then(() => {});
        }""",
        [index, code],
    )
    return page.locator(".jp-CodeCell").nth(index).locator(".jp-OutputArea-output")


def test_upload_cluster_save_and_run_the_code(lab, tmp_path):
    page = lab.open(["import clusterlib as cl\nbench = cl.workbench()\nbench", "", ""])
    bench = page.locator(".cl-workbench")
    with page.expect_file_chooser() as chooser:
        bench.get_by_role("button", name="Upload").click()
    chooser.value.set_files(export(tmp_path / "Läden.csv"))
    expect(bench).to_contain_text("Left out: Nr (by its name, an ID)")
    expect(bench).to_contain_text("Proposed: CLARANS")
    names = bench.locator(".cl-column:visible .cl-facts > :first-child")
    expect(names).to_have_text(["Nr", "<b>", "$x^$", "=1+1", "Größe"])

    # A choice that cannot work is explained, and stays as it was chosen.
    method = bench.get_by_label("method", exact=True)
    method.select_option("KMeans")
    bench.get_by_role("button", name="Find clusters").click()
    expect(bench).to_contain_text("'<b>' is a category, and the euclidean distance needs numbers")
    expect(method).to_have_value("KMeans")
    bench.get_by_role("button", name="As proposed").last.click()
    expect(method).to_have_value("CLARANS")
    bench.get_by_role("button", name="Find clusters").click()
    expect(bench).to_contain_text("All 90 rows have a cluster", timeout=PATIENCE)
    expect(bench.get_by_label("clusters, k")).to_have_value("3")

    bench.get_by_role("tab", name="Profile").click()
    expect(bench).to_contain_text("<b> is “<i>Wien</i>” in 100% of its rows")
    expect(bench.locator("mjx-container, .widget-html i")).to_have_count(0)

    bench.get_by_role("tab", name="Steps").click()
    bench.get_by_role("button", name="Open the stepper").click()
    expect(bench).to_contain_text("Step 0 of", timeout=PATIENCE)
    bench.get_by_role("button", name="Next").click()
    expect(bench).to_contain_text("Step 1 of")

    bench.get_by_role("tab", name="Save").click()
    bench.get_by_label("format").select_option("Excel")
    bench.get_by_role("button", name="Save").click()
    expect(bench).to_contain_text("Saved 90 rows as Läden-clusters.xlsx")
    saved = cl.read_table(lab.root / "Läden-clusters.xlsx")
    assert saved.drop(columns="cluster").equals(cl.read_table(tmp_path / "Läden.csv"))
    assert saved.groupby("Größe")["cluster"].nunique().tolist() == [1, 1, 1]

    bench.get_by_role("tab", name="Code").click()
    code = bench.locator(".cl-script").inner_text()
    output = run_cell(page, 1, code + "\nprint(labels.tolist())")
    expect(output).to_have_text(str(saved["cluster"].tolist()))

    shown = run_cell(page, 2, "bench.profile")
    expect(shown).to_contain_text("$x^$ is")
    expect(shown.locator("mjx-container, i")).to_have_count(0)


def test_long_work_shows_progress_and_can_be_cancelled(lab):
    setup = (
        "import numpy as np, clusterlib as cl\n"
        "noise = np.random.default_rng(0).random((15_000, 12))\n"
        "cl.workbench(noise).choose(method='PAM')"
    )
    bench = lab.open([setup]).locator(".cl-workbench")
    bench.get_by_role("button", name="Find clusters").click()
    expect(bench).to_contain_text("Trying k from 2 to 10")
    expect(bench.locator(".cl-busy .progress")).to_be_visible()
    bench.get_by_role("button", name="Cancel").click()
    expect(bench).to_contain_text("Cancelled. Your choices are as you left them.", timeout=PATIENCE)
    expect(bench.get_by_label("method", exact=True)).to_have_value("PAM")
    expect(bench.get_by_role("button", name="Find clusters")).to_be_enabled()
