"""What an operator does on every screen."""

from pathlib import Path

from playwright.sync_api import BrowserContext, ConsoleMessage, Locator, Page, Request, expect
from sites import Server


class Operator:
    def __init__(self, context: BrowserContext) -> None:
        self.faults: list[str] = []
        # The browser logs a refused request as an error, even if the page explains it.
        self.expects_refusals = False
        self._context = context
        self._servers: list[Server] = []
        context.on("console", self._note_message)
        context.on("request", self._note_request)
        context.on("weberror", lambda fault: self.faults.append(str(fault.error)))

    def serve(self, site: Path, *options: str, port: int = 0) -> None:
        self._servers.append(Server(site, "--port", str(port), *options))

    def open(self, site: Path, screen: str, *options: str) -> Page:
        self.serve(site, *options)
        return self.open_tab(screen)

    def open_tab(self, screen: str) -> Page:
        page = self._context.new_page()
        page.goto(f"{self._servers[-1].url}#/{screen}")
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        return page

    def stop_servers(self) -> None:
        self.expects_refusals = True
        for server in self._servers:
            server.stop()

    def _note_message(self, message: ConsoleMessage) -> None:
        is_expected = self.expects_refusals and message.text.startswith("Failed to load resource")
        if message.type == "error" and not is_expected:
            self.faults.append(f"{message.text} at {message.location['url']}")

    def _note_request(self, request: Request) -> None:
        if not request.url.startswith(("blob:", *(server.url for server in self._servers))):
            self.faults.append(f"asked for {request.url}")


def button(scope: Page | Locator, name: str) -> Locator:
    return scope.get_by_role("button", name=name, exact=True)


def title(page: Page) -> Locator:
    return page.get_by_role("heading", level=1)


def toast(page: Page) -> Locator:
    return page.locator(".toast")


def everybody(page: Page) -> Locator:
    return page.get_by_role("list", name="People").get_by_role("link")


def go_to(page: Page, screen: str) -> None:
    page.get_by_role("navigation", name="Screens").get_by_role("link", name=screen).click()
    expect(title(page)).to_have_text(screen)


def fill_in(page: Page, action: str, text: str) -> None:
    """Types into the one field of a person's dialog, and saves."""
    button(page, action).click()
    page.keyboard.type(text)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()


def undo(page: Page) -> None:
    button(page.get_by_role("banner"), "Undo").click()
    expect(toast(page)).to_contain_text("Undone")


def downloaded(control: Locator) -> Path:
    with control.page.expect_download() as download:
        control.click()
    return download.value.path()


def expect_loaded(image: Locator) -> None:
    image.scroll_into_view_if_needed()
    expect(image).to_have_js_property("complete", True)
    expect(image).not_to_have_js_property("naturalWidth", 0)


def on_screen(stage: Locator, x: float, y: float) -> tuple[float, float]:
    """Where a pixel of the picture on a stage is in the window."""
    width, height = map(float, str(stage.locator("svg").get_attribute("viewBox")).split()[2:])
    stage.scroll_into_view_if_needed()
    room = stage.bounding_box()
    assert room
    scale = min(room["width"] / width, room["height"] / height)
    return (
        room["x"] + room["width"] / 2 + scale * (x - width / 2),
        room["y"] + room["height"] / 2 + scale * (y - height / 2),
    )


def drag(stage: Locator, start: tuple[float, float], end: tuple[float, float]) -> None:
    """From one pixel of the picture to another."""
    mouse = stage.page.mouse
    mouse.move(*on_screen(stage, *start))
    mouse.down()
    mouse.move(*on_screen(stage, *end), steps=3)
    mouse.up()
