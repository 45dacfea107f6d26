"""The HTML report, in a real browser."""

import pytest

from judge.report.html.results import render_html

ROWS = {
    "good.py": ["AC", "AC", "AC", ("AC", 1.5)],
    "wrong.py": ["AC", "WA", "AC", "AC"],
    "slow.py": ["AC", "WA", ("TLE", 2.1), "SKIP"],
    "crash.py": ["AC", "AC", "RE", "AC"],
}

LOWEST_CONTRAST = """() => {
  const luminance = (colour) => {
    const [r, g, b] = colour.match(/[\\d.]+/g).map((value) => value / 255)
      .map((v) => (v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : colour;
  };
  return Math.min(...[...document.querySelectorAll("main *")].map((node) => {
    const ratio = luminance(getComputedStyle(node).color) / luminance(behind(node));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@pytest.fixture
def html(report_of):
    return render_html(report_of(ROWS, surprising=["wrong.py"]))


def test_a_cell_shows_its_input_and_diff(open_page, html):
    page = open_page(html)
    assert "1 of 4 solutions not as expected" in page.inner_text("h1")
    page.get_by_role("grid").get_by_role("gridcell", name="WA").first.click()
    dialog = page.get_by_role("dialog")
    assert "wrong.py on case-2" in dialog.inner_text()
    assert dialog.locator("pre").all_inner_texts() == ["input 2", "1 18", "1 20"]
    assert dialog.locator("mark").all_inner_texts() == ["18", "20"]


def test_the_matrix_works_by_keyboard_and_filter(open_page, html):
    page = open_page(html)
    page.get_by_label("Only cases that fail").check()
    assert page.locator(".matrix thead th[title]:visible").all_inner_texts() == ["case-2", "case-3"]
    for key in ("Tab", "Tab", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text("#detail-title") == "TLE slow.py on case-3"
    page.keyboard.press("Escape")
    assert page.evaluate("document.activeElement.textContent") == "TLE"


def test_plots_put_only_the_time_out_beyond_the_limit(open_page, html):
    plot = open_page(html).locator(".plot").first
    limit = float(plot.locator("line.limit").first.get_attribute("x1").rstrip("%"))
    dots = plot.locator("circle").evaluate_all(
        "dots => dots.map(dot => [parseFloat(dot.getAttribute('cx')), dot.classList[0]])"
    )
    assert [style for position, style in dots if position > limit] == ["TLE"]


def test_rejections_name_the_cases(open_page, html):
    page = open_page(html)
    rows = [text.split() for text in page.locator(".rejections tbody tr").all_inner_texts()]
    assert rows == [
        ["wrong.py", "1/4", "case-2"],
        ["crash.py", "1/4", "case-3"],
        ["slow.py", "2/3", "case-2", "case-3"],
    ]
    assert "Enough to reject them all: case-2, case-3." in page.inner_text("main")


@pytest.mark.parametrize(("scheme", "is_dark"), [("light", False), ("dark", True)])
def test_it_is_readable_on_a_phone(open_page, html, scheme, is_dark):
    page = open_page(html, color_scheme=scheme, viewport={"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.evaluate(LOWEST_CONTRAST) >= 4.5
    red = page.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
    assert (red < 128) == is_dark


def test_fifty_solutions_on_five_hundred_cases(open_page, report_of):
    rows = {
        f"s{row}.py": [
            ("WA" if column % 50 == row else "AC", column / 1000) for column in range(500)
        ]
        for row in range(50)
    }
    html = render_html(report_of(rows))
    assert len(html) < 3 << 20
    page = open_page(html)
    page.fill("[type=search]", "case-500")
    assert page.inner_text(".shown") == "1 of 500 cases shown"
    page.click(".matrix tbody tr:last-child td:last-child")
    assert page.inner_text("#detail-title") == "WA s49.py on case-500"


def test_the_policy_stops_a_script_that_slipped_in(browser, html):
    page = browser.new_page()
    page.set_content(html.replace("<main>", "<main><script>window.ran = true</script>"))
    assert page.evaluate("window.ran") is None
    assert page.is_visible(".filters"), "the page's own script still runs"
    page.close()
