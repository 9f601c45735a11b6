import json
import re
from pathlib import Path

import pytest
from operating import Operator, button, drag, expect_loaded, go_to, on_screen, toast, undo
from playwright.sync_api import Page, expect
from sites import rows


def zones(folder: Path) -> dict[str, list[float]]:
    return {
        row["zone"]: list(map(float, re.findall(r"[\d.]+", row["polygon"])))
        for row in rows(folder / "zones.csv")
    }


def save_zone(page: Page, name: str) -> None:
    page.get_by_role("dialog").get_by_label("Name").fill(name)
    page.keyboard.press("Enter")
    expect(button(page, f"Edit {name}")).to_be_visible()
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_a_zone_is_drawn_moved_and_counted(operator: Operator, folder: Path) -> None:
    [[cameras, _]] = json.loads((folder / "findings.json").read_text())["floors"]
    page = operator.open(folder, "cameras")
    expect(page.get_by_role("region", name="Shared floors")).to_contain_text(" and ".join(cameras))
    for camera in ("cam00", "cam01", "cam02"):
        expect_loaded(page.get_by_role("img", name=camera))

    page.get_by_role("link", name="cam01").click()
    button(page, "Draw a zone").click()
    stage = page.get_by_role("application")
    for corner in ((20, 100), (300, 100), (160, 230), (20, 100)):
        page.mouse.click(*on_screen(stage, *corner))
    save_zone(page, "<b>till</b>")
    assert zones(folder) == {"<b>till</b>": pytest.approx([20, 100, 300, 100, 160, 230], abs=1)}
    assert rows(folder / "zones.csv")[0]["camera"] == "cam01"

    drag(stage, (160, 230), (100, 200))
    expect(toast(page)).to_contain_text("Moved")
    assert zones(folder)["<b>till</b>"][4:] == pytest.approx([100, 200], abs=1)
    undo(page)
    assert zones(folder)["<b>till</b>"][4:] == pytest.approx([160, 230], abs=1)

    go_to(page, "Overview")
    expect(page.get_by_role("rowheader", name="<b>till</b> zone")).to_be_visible()


def test_a_zone_is_drawn_and_edited_by_keyboard(operator: Operator, folder: Path) -> None:
    page = operator.open(folder, "cameras/cam00")
    expect(button(page, "Draw a zone")).to_be_visible()
    for key in ("z", "Space", "Shift+ArrowRight", "Space", "Shift+ArrowDown", "Space", "Enter"):
        page.keyboard.press(key)
    save_zone(page, "street")
    x0, y0, x1, y1, x2, y2 = zones(folder)["street"]
    assert x0 < x1 == x2 and y0 == y1 < y2

    button(page, "Edit street").press("Enter")
    page.get_by_label("Corners").fill("(0 0) (50 0)")
    button(page, "Save").press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("at least three corners")
    page.get_by_label("Corners").fill("0,0 50,0 50,40")
    page.get_by_label("Count nobody here").press("Space")
    button(page, "Save").press("Enter")
    expect(page.get_by_text("not counted")).to_be_visible()
    assert zones(folder) == {"street": [0, 0, 50, 0, 50, 40]}
    assert rows(folder / "zones.csv")[0]["ignore"] == "true"

    button(page, "Delete street").press("Enter")
    expect(page.get_by_text("None yet")).to_be_visible()
    assert zones(folder) == {}
