"""What a Panel does in a browser, in a room as students see it, and on a faulty network."""

import hashlib
from dataclasses import replace

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser import launch
from tests.browser.proxy import FaultyLine
from tests.server.scratch import write_notebooks

REPLACING = """
import ipywidgets as w
from markupsafe import Markup
from explorer.figures.actions import action
from explorer.widgets.core.layout import box, button, dispose
from explorer.widgets.core.panel import Panel
from explorer.widgets.layout import page

subject, notes, panel, holder = w.Dropdown(options=["A", "B"], description="subject"), {}, Panel(), box([])

def draw(_=None):
    field = Markup('<input aria-label="note" value="{}" {}>')
    panel.show([f"on {subject.value}: {notes}", field.format(notes.get(subject.value, ""), action("note"))])

def replace():
    for turn in range(5):
        old, holder.children = holder.children, [Panel([f"panel {turn}"]), button("new", draw), Panel()]
        dispose(old)

panel.tie_to(lambda: subject.value)
panel.on_action("note", lambda value: (notes.update({subject.value: value}), draw()))
subject.observe(draw, "value")
draw()
page("Replacing", [subject, panel, button("Replace", replace), holder])
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_notebooks(tmp_path_factory.mktemp("notebooks"))


@pytest.fixture(scope="module")
def room(folder):
    notebook = nbformat.read(folder / "panel.ipynb", 4)
    notebook.cells[0].source = REPLACING
    nbformat.write(notebook, folder / "replacing.ipynb")
    with launch.room(folder) as site:
        yield site


@pytest.fixture
def page(room, open_page):
    page = open_page("panel", site=replace(room, base=room.base.replace("127.0.0.1", launch.ROOM_HOST)))
    expect(page.get_by_text("name is")).to_be_visible()
    return page


@pytest.fixture
def line(room, new_page):
    with FaultyLine(room) as line:
        yield line


@pytest.fixture
def far_page(line, open_page):
    page = open_page("panel", site=line.site)
    expect(page.get_by_text("name is")).to_be_visible()
    yield page
    page.goto("about:blank")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click(delay=50)


def wait_in(page, condition, what):
    launch.wait_until(lambda: page.wait_for_timeout(20) or condition(), what)


def expect_working(page):
    expect(page.locator("#rendered_cells")).to_have_css("opacity", "1")
    page.get_by_label("name", exact=True).fill("afterwards")
    expect(page.get_by_text("name is afterwards")).to_be_visible()


@pytest.mark.parametrize("button", ["Copy", "Copy too"])
def test_copy_works_without_a_secure_origin_and_takes_what_was_just_typed(page, button):
    assert not page.evaluate("isSecureContext")
    page.get_by_label("name", exact=True).press_sequentially("slowly")
    press(page, button)
    expect(page.locator(".pe-toast")).to_have_text("Copied.")
    page.get_by_label("note").press("ControlOrMeta+v")
    expect(page.get_by_label("note")).to_have_value("slowly/")


def test_a_field_in_a_block_acts_before_the_click_that_leaves_it_and_a_refused_value_goes(page):
    page.evaluate("window.print = () => (window.printed = document.body.innerText)")
    page.get_by_label("note").fill("<b>mine</b>")
    press(page, "Print")
    expect(page.locator(".pe-toast")).to_have_text("The print-out is ready.")
    assert "note is <b>mine</b>" in page.evaluate("printed")
    page.get_by_label("note").fill("bad")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("Not that note.")
    expect(page.get_by_label("note")).to_have_value("<b>mine</b>")
    expect(page.get_by_label("note")).to_be_focused()


def test_reload_and_back_keep_the_state(page):
    page.get_by_label("name", exact=True).fill("kept")
    expect(page.get_by_text("name is kept")).to_be_visible()
    page.get_by_role("link", name="Index").click()
    page.get_by_role("link", name="On").wait_for()
    page.go_back()
    expect(page.get_by_text("name is kept")).to_be_visible()
    page.reload()
    expect(page.get_by_text("name is kept")).to_be_visible()


def test_a_change_is_in_the_address_as_soon_as_it_is_on_screen(page):
    launch.catch_up(page)
    page.evaluate("new Promise((resolve) => setTimeout(resolve, 400))")  # the pause after the first address
    page.get_by_label("name", exact=True).fill("kept")
    shown = page.wait_for_function("document.body.innerText.includes('name is kept') && location.href")
    assert "name=kept" in shown.json_value()


def test_leaving_unsaved_work_asks_first_and_staying_keeps_the_kernel(page):
    page.get_by_label("note").fill("unsaved")
    page.keyboard.press("Enter")
    expect(page.get_by_text("note is unsaved")).to_be_visible()
    asked = []
    page.once("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    page.get_by_role("link", name="Index").click(no_wait_after=True)
    wait_in(page, lambda: asked, "the question")
    assert asked == ["beforeunload"]
    expect_working(page)


def test_two_large_downloads_arrive_whole_and_neither_process_holds_one(page, room):
    processes = [room.process, room.kernel(page.evaluate("jupyterapp.widgetManager.kernel.id"))]
    before = [process.memory_info().rss for process in processes]
    growth, files = [], []

    def measure():
        growth.extend(one.memory_info().rss - start for one, start in zip(processes, before, strict=True))
        return len(files) == 2

    page.on("download", lambda file: files.append(file))
    press(page, "Download")
    press(page, "Download")
    wait_in(page, measure, "both files")
    expect(page.locator(".pe-toast")).to_have_text("Downloaded “large.bin”.")
    for file in files:
        assert file.path().read_bytes() == b"".join(bytes([at]) * 10**6 for at in range(80))
    assert max(growth) < 60e6


def test_what_the_kernel_finished_while_bytes_were_swallowed_shows_after_the_drop(far_page, line, folder):
    press(far_page, "Fit")
    expect(far_page.get_by_text("name is fitting")).to_be_visible()
    line.swallowing = {"down"}
    (folder / "fitted").touch()
    wait_in(far_page, lambda: b"name is fitted" in line.swallowed, "the result to be lost")
    line.drop()
    expect(far_page.get_by_text("name is fitted")).to_be_visible()
    expect(far_page.get_by_label("name", exact=True)).to_have_value("fitted")
    expect(far_page.get_by_text("a new panel")).to_be_visible()
    expect_working(far_page)


@pytest.mark.parametrize(("direction", "kernels_value"), [("up", ""), ("down", "lost")])
def test_a_change_in_an_outage_leaves_the_control_at_the_kernels_value_and_working(
    far_page, line, direction, kernels_value
):
    line.swallowing = {direction}
    far_page.get_by_label("name", exact=True).fill("lost")
    press(far_page, "Nothing")
    wait_in(far_page, lambda: line.swallowed, "the change to be lost")
    line.drop()
    expect(far_page.get_by_role("alert")).to_contain_text("may not have arrived")
    expect(far_page.get_by_label("name", exact=True)).to_have_value(kernels_value)
    expect(far_page.get_by_text(f"name is {kernels_value};")).to_be_visible()
    press(far_page, "Carry on")
    expect_working(far_page)


def test_an_upload_and_a_download_carry_on_after_a_drop(far_page, line):
    content = bytes(range(256)) * 20_000
    line.swallowing = {"down"}
    far_page.locator("input[type=file]").set_input_files({"name": "a", "mimeType": "", "buffer": content})
    press(far_page, "Download")
    wait_in(far_page, lambda: b"large.bin" in line.swallowed, "the offer to be lost")
    with far_page.expect_download() as download:
        line.drop()
    assert download.value.path().stat().st_size == 80 * 10**6
    expect(far_page.get_by_text(f"name is {hashlib.sha1(content).hexdigest()}")).to_be_visible()


def test_what_is_typed_for_one_subject_never_lands_on_the_next(room, open_page):
    page = open_page("replacing", site=room)
    note = page.get_by_label("note")
    note.fill("half typed")
    # This leaves the focus in the field, as a file that is dropped on the page would.
    page.get_by_label("subject").select_option("B")
    expect(page.get_by_text("on B: {}")).to_be_visible()
    expect(note).to_have_value("")

    page.evaluate("""() => {
        const [subject, note] = document.querySelectorAll(".pe-body :is(select, input)");
        [subject.selectedIndex, note.value] = [0, "late"];
        for (const field of [subject, note]) field.dispatchEvent(new Event("change", { bubbles: true }));
    }""")
    expect(page.get_by_role("alert")).to_contain_text("not taken")
    expect(page.get_by_text("on A: {}")).to_be_visible()
    expect(note).to_have_value("")
    note.fill("in time")
    note.press("Enter")
    expect(page.get_by_text("on A: {'A': 'in time'}")).to_be_visible()


def test_widgets_that_are_replaced_while_being_drawn_log_no_error(room, open_page):
    page = open_page("replacing", site=room)
    press(page, "Replace")
    expect(page.get_by_text("panel 4")).to_be_visible()
    expect(page.get_by_role("button", name="new")).to_have_count(1)
