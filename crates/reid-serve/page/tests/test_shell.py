"""What holds on every screen."""

from pathlib import Path
from urllib.parse import urlparse

from operating import Operator, button, everybody, fill_in, go_to, title, toast, undo
from playwright.sync_api import expect
from sites import reid, rows

SCREENS = ["Overview", "People", "Review", "Search", "Cameras"]

UNLABELLED = """[...document.querySelectorAll("a, button, input, select, summary")]
    .filter(control => control.checkVisibility())
    .filter(control => !(control.labels?.length || control.ariaLabel
        || (!control.matches("select") && control.innerText.trim())))
    .map(control => control.outerHTML)"""


def test_screens_open_by_key_fit_a_tablet_and_are_labelled(
    operator: Operator, folder: Path
) -> None:
    page = operator.open(folder, "people/1")
    page.set_viewport_size({"width": 768, "height": 1024})

    def check_screen() -> None:
        expect(page.locator("main > [aria-busy=false]")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 768
        assert page.evaluate(UNLABELLED) == []

    check_screen()
    for number, screen in enumerate(SCREENS, 1):
        page.keyboard.press(str(number))
        expect(title(page)).to_have_text(screen)
        check_screen()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(title(page)).to_have_text("cam00")
    check_screen()
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Draw a zone")

    for screen in reversed(SCREENS):
        page.go_back()
        expect(title(page)).to_have_text(screen)
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_two_tabs_and_a_run_of_link_lose_nothing(
    operator: Operator, demo: Path, folder: Path
) -> None:
    first = operator.open(folder, "people/1")
    second = operator.open_tab("people/2")
    button(first, "Name").click()
    first.keyboard.type("Anna")
    fill_in(second, "Name", "Ben")
    reid("link", demo / "film/site.csv", "--model", demo / "linked/site.model", "-o", folder)
    first.keyboard.press("Enter")
    expect(title(first)).to_have_text("Anna")
    assert {row["person"] for row in rows(folder / "corrections.csv")} == {"Anna", "Ben"}

    # Each tab undoes its own change, and sees the other's.
    go_to(first, "People")
    expect(everybody(first).filter(has_text="Ben")).to_have_count(1)
    undo(second)
    expect(everybody(first).filter(has_text="Ben")).to_have_count(0)
    assert [row["person"] for row in rows(folder / "corrections.csv")] == ["Anna"]

    operator.expects_refusals = True
    button(second, "Name").click()
    second.keyboard.type("Anna\n")
    expect(second.get_by_role("dialog").get_by_role("alert")).to_contain_text("Anna")


def test_it_says_what_has_gone_wrong(operator: Operator, folder: Path) -> None:
    operator.expects_refusals = True
    page = operator.open(folder, "people")
    page.evaluate("location.hash = '#/people/9999'")
    expect(page.get_by_role("heading", name="Not found")).to_be_visible()
    page.get_by_role("link", name="Start over").click()
    everybody(page).first.click()
    expect(page.locator("video")).to_be_visible()

    operator.stop_servers()
    expect(page.locator(".banner")).to_contain_text("does not answer")
    button(page, "Not a person").click()
    expect(toast(page)).to_contain_text("does not answer")
    assert rows(folder / "corrections.csv") == []

    # Each start has a new secret.
    operator.serve(folder, port=urlparse(page.url).port or 0)
    expect(page.locator(".banner")).to_contain_text("no longer opens the site")
