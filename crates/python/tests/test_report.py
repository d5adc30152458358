"""The page of `pointee report`, in headless Chromium."""

import shutil

import pointee
import pytest
from playwright.sync_api import expect, sync_playwright

HOSTILE = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    assert (chromium := shutil.which("chromium")), "Chromium is not on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a module's report. The page must raise no error and ask for no other file."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_report(source, view=""):
        pointee.Module(source).analyse().save_report(path := tmp_path / "report.html")
        page.goto(f"{path.as_uri()}#{view}")
        return page

    yield open_report
    page.close()
    assert faults == []


def test_a_click_shows_the_evidence_and_leads_to_the_layout(show, shapes):
    page = show(shapes, "code/@total_area")
    page.locator(".chip", has_text="struct shape *").first.click()
    expect(page.locator("#evidence")).to_contain_text("debug-info")
    page.locator("#evidence a", has_text="%struct.shape*").click()
    expect(page.locator(".field")).to_contain_text(["kind", "area", "corners", "owner", "next"])
    expect(page.locator(".padding")).to_have_count(1)
    page.locator("svg a", has_text="struct point").click()
    expect(page.locator("main h1")).to_have_text("struct point")


def test_the_keyboard_reaches_a_pointer(show, shapes):
    page = show(shapes)
    page.keyboard.press("2")
    expect(page.locator("#index a")).to_have_count(4)
    page.keyboard.type("/square\n")
    expect(page.locator("main h1")).to_have_text("square_area")
    page.keyboard.type("jjjk")
    expect(page.locator("#evidence h1")).to_have_text("struct point **")


def test_an_allocation_links_to_its_call(show, shapes):
    page = show(shapes, "heap")
    page.locator("input").fill("calloc")
    expect(page.locator("tbody tr")).to_contain_text(["x struct point]"])
    page.locator("tbody a").click()
    expect(page.locator(".lines > div:has([aria-pressed])")).to_contain_text("@calloc")


def test_colours_follow_the_system_and_the_button(show, shapes):
    page = show(shapes)
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 28)")
    page.get_by_text("Theme").click()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_names_stay_text_in_every_view(show):
    page = show(f"""source_filename = "{HOSTILE}"
        %"{HOSTILE}" = type {{ ptr, i8 }}
        @"g{HOSTILE}" = global ptr null
        declare ptr @malloc(i64)
        define i64 @"{HOSTILE}"(ptr %"{HOSTILE}") {{
          %p = call ptr @malloc(i64 16)
          %q = getelementptr %"{HOSTILE}", ptr %p, i64 0, i32 1
          %n = ptrtoint ptr %q to i64
          ret i64 %n
        }}""")
    for tab in page.locator("nav a").all():
        tab.click()
        expect(tab).to_have_attribute("aria-current", "page")
        expect(page.locator("main")).to_contain_text("onerror=alert(1)>")
        expect(page.locator("img")).to_have_count(0)


def test_a_long_function_is_drawn_only_where_it_is_seen(show):
    loads = "".join(f"%p{number + 1} = load ptr, ptr %p{number}\n" for number in range(20_000))
    page = show(f"define void @long(ptr %p0) {{\n{loads}ret void\n}}", "code/@long/%25p19990")
    expect(page.locator("[aria-pressed]")).to_be_in_viewport()
    assert page.locator(".chip").count() < 2000
