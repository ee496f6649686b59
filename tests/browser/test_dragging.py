"""A slider under a real mouse and keyboard."""

from playwright.sync_api import expect

FIELD = ".pe-input-size_cm"
# Counts the values that a page still sends after its kernel has had time to answer everything.
SENT_AFTER_SETTLING = """async () => {
    const kernel = jupyterapp.widgetManager.kernel;
    const settle = async () => { for (let trip = 0; trip < 10; trip++) await kernel.requestKernelInfo(); };
    await settle();
    let sent = 0;
    kernel.anyMessage.connect((_, {msg, direction}) => {
        if (direction == "send" && msg.content.data?.method == "update") sent++;
    });
    await settle();
    return sent;
}"""


def test_a_typed_value_is_not_replaced_by_the_sliders_nearest_step(open_page):
    page = open_page("sarcoma")
    typed = page.locator(f"{FIELD} input[type=text]")
    typed.fill("9.63")
    typed.press("Enter")
    expect(page.locator(f"{FIELD} [role=slider]")).to_have_attribute("aria-valuenow", "9.6")
    assert page.evaluate(SENT_AFTER_SETTLING) == 0
    assert typed.input_value() == "9.63"


def test_a_fast_drag_ends_where_the_mouse_does(open_page):
    page = open_page("sarcoma")
    track = page.locator(f"{FIELD} .noUi-base").bounding_box()
    page.locator(f"{FIELD} [role=slider]").hover()
    page.mouse.down()
    for share in (0.05, 0.9, 0.05, 0.9, 0.05, 1.1):
        page.mouse.move(track["x"] + share * track["width"], track["y"], steps=25)
    page.mouse.up()
    assert page.evaluate(SENT_AFTER_SETTLING) == 0
    assert page.locator(f"{FIELD} input[type=text]").input_value() == "25"
