from pathlib import Path

import pytest
from operating import Operator, button, everybody, fill_in, go_to, title, toast, undo
from playwright.sync_api import Page, expect
from sites import counts, frame_rate, journeys, reid, rows, tracks

HOSTILE_NAME = "<img src=x onerror=\"alert(1)\">, 'Zoë' & #/?%"


def expect_visit_count(page: Page, count: int) -> None:
    expect(page.get_by_role("region", name="Visits").get_by_role("button")).to_have_count(count)


def test_filters_and_pages_have_addresses(operator: Operator, demo: Path) -> None:
    people = journeys(demo / "linked")
    page = operator.open(demo / "linked", "people")
    expect(page.get_by_text(f"1 to 48 of {len(people)}")).to_be_visible()
    first_page = everybody(page).locator("strong").all_inner_texts()

    button(page, "Next").click()
    expect(page.get_by_text(f"49 to 96 of {len(people)}")).to_be_visible()
    second_page = everybody(page).locator("strong").all_inner_texts()
    assert len({*first_page, *second_page}) == 96
    everybody(page).last.click()
    expect(title(page)).to_have_text(second_page[-1])
    page.go_back()
    expect(everybody(page).last).to_be_in_viewport()

    page.get_by_label("Camera").select_option("cam02")
    there = [own for own in people.values() if any(row["camera"] == "cam02" for row in own)]
    expect(page.get_by_text(f"{len(there)} of {len(people)} people")).to_be_visible()
    page.get_by_label("Find").press_sequentially("no such name")
    expect(page.get_by_text("Nobody matches")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Find")).to_have_value("")
    page.reload()
    expect(page.get_by_label("Camera")).to_have_value("cam02")
    expect(page.get_by_text(f"{len(there)} of {len(people)} people")).to_be_visible()


def test_a_name_and_a_group_are_saved_as_text_and_undone(operator: Operator, folder: Path) -> None:
    visits, visitors = journeys(folder)["2"], counts(folder)["visitors"]
    page = operator.open(folder, "people/2")
    fill_in(page, "Name", HOSTILE_NAME)
    fill_in(page, "Group", "staff")
    expect(title(page)).to_have_text(f"{HOSTILE_NAME} staff")
    [row] = rows(folder / "corrections.csv")
    assert (row["person"], row["group"]) == (HOSTILE_NAME, "staff")
    assert tracks([row]) <= tracks(visits)

    go_to(page, "Overview")
    expect(page.get_by_role("definition").first).to_have_text(str(visitors - 1))
    go_to(page, "People")
    page.get_by_label("Group").select_option("staff")
    expect(everybody(page).locator("strong")).to_have_text([HOSTILE_NAME])
    expect(page.locator("img[src=x]")).to_have_count(0)

    undo(page)
    expect(page.get_by_text("Nobody matches")).to_be_visible()
    assert [own["group"] for own in rows(folder / "corrections.csv")] == [""]
    # After a reload, only the server knows what is left to undo.
    page.reload()
    undo(page)
    assert rows(folder / "corrections.csv") == []


def test_people_are_merged_split_and_denied(operator: Operator, demo: Path, folder: Path) -> None:
    people, corrections = journeys(folder), folder / "corrections.csv"
    first, *_, last = sorted(people, key=int)
    page = operator.open(folder, f"people/{first}")

    button(page, "Merge").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.get_by_text("Most alike first")).to_be_visible()
    page.keyboard.type(last)
    expect(dialog.get_by_text("Matches")).to_be_visible()
    dialog.get_by_text(f"Person {last}", exact=True).click()
    button(dialog, "Merge").click()
    expect_visit_count(page, len(people[first]) + len(people[last]))
    merged = rows(corrections)[0]
    assert merged["relation"] == "same"
    assert (merged["camera"], merged["track"]) in tracks(people[first])
    assert (merged["other_camera"], merged["other_track"]) in tracks(people[last])

    button(page, "Somebody else").click()
    expect_visit_count(page, len(people[first]) + len(people[last]) - 1)
    assert "different" in {row.get("relation") for row in rows(corrections)}
    # The number that the screen shows may be gone after this.
    operator.expects_refusals = True
    undo(page)
    expect_visit_count(page, len(people[first]) + len(people[last]))
    operator.expects_refusals = False

    expect(page.locator("video")).to_be_visible()
    slider = page.get_by_role("slider")
    slider.click()
    time = float(slider.input_value())
    button(page, "Split here").click()
    expect(toast(page)).to_contain_text("Split")
    [split] = [row for row in rows(corrections) if row["relation"] == "different"]
    fps = frame_rate(demo)
    assert float(split["end"]) == pytest.approx(int(time * fps) / fps, abs=0.001)
    assert (split["other_track"], split["other_start"]) == (split["track"], split["end"])

    page.evaluate("location.hash = '#/people/2'")
    expect(title(page)).to_have_text("Person 2")
    button(page, "Not a person").click()
    expect(title(page)).to_have_text("People")
    assert tracks([row for row in rows(corrections) if row["person"] == "-"]) >= tracks(people["2"])
    operator.stop_servers()
    assert "2" not in journeys(folder)


def test_a_gallerys_people_are_named_watched_and_merged(
    operator: Operator, demo: Path, tmp_path: Path
) -> None:
    gallery, model = tmp_path / "site.reid", demo / "linked/site.model"
    reid(
        "link",
        demo / "film/site.csv",
        "--model",
        model,
        "--gallery",
        gallery,
        "-o",
        tmp_path / "day",
    )
    visitors = counts(gallery)["visitors"]
    page = operator.open(gallery, "people")
    everybody(page).first.click()
    fill_in(page, "Name", HOSTILE_NAME)
    page.reload()
    expect(title(page)).to_have_text(HOSTILE_NAME)
    expect(page.locator("video")).to_be_visible()
    expect(page.get_by_text("no boxes were kept")).to_be_visible()

    page.keyboard.press("m")
    page.get_by_role("radio").first.check()
    button(page.get_by_role("dialog"), "Merge").click()
    expect(toast(page)).to_contain_text("Merged")
    expect(title(page)).to_have_text(HOSTILE_NAME)
    assert counts(gallery)["visitors"] == visitors - 1
    undo(page)
    assert counts(gallery)["visitors"] == visitors

    go_to(page, "Cameras")
    page.get_by_role("link", name="cam00").click()
    expect(page.get_by_role("region", name="Zones")).to_contain_text("where people stood")


def test_erasure_asks_first(operator: Operator, folder: Path) -> None:
    people = journeys(folder)
    page = operator.open(folder, "people/3")
    fill_in(page, "Name", "Mallory")
    button(page, "Erase").click()
    expect(page.get_by_role("dialog")).to_contain_text("cannot be undone")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.reload()
    expect_visit_count(page, len(people["3"]))

    button(page, "Erase").click()
    button(page, "Erase for good").click()
    expect(everybody(page)).to_have_count(len(people) - 1)
    expect(button(page, "Undo")).to_be_disabled()
    assert "Mallory" not in page.content()
    assert len(journeys(folder)) == len(people) - 1
    assert not [path for path in folder.glob("*.csv") if "Mallory" in path.read_text()]
