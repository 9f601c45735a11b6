import math
import re
import shutil
from pathlib import Path

import pytest
from operating import Operator, button, toast
from playwright.sync_api import Page, expect
from sites import Row, journeys, rows


def press(page: Page, key: str) -> str:
    """Presses a key, waits for another question, and gives the id of the one before."""
    pair = page.locator(".pair")
    before = str(pair.get_attribute("data-question"))
    page.keyboard.press(key)
    expect(pair).not_to_have_attribute("data-question", before)
    return before


def changed_journeys(
    page: Page, folder: Path, before: dict[str, list[Row]]
) -> dict[str, list[Row]]:
    """Waits for the folder's tables, which follow the page a moment later."""
    for _ in range(300):
        if (now := journeys(folder)) != before:
            return now
        page.wait_for_timeout(100)
    pytest.fail("visits.csv did not change")


def test_answers_by_key_are_saved_and_the_count_follows(operator: Operator, demo: Path) -> None:
    folder = Path(shutil.copytree(demo / "linked", demo / "reviewed"))
    count, corrections = len(journeys(folder)), folder / "corrections.csv"
    page = operator.open(folder, "review")
    tally = page.locator(".tally strong")
    expect(tally).to_have_text(f"{count} people")
    expect(page.locator(".views > .crop img")).to_have_count(2)
    expect(page.get_by_role("rowheader", name="Looks")).to_be_visible()
    shares = page.locator(".odds tbody td:last-child").all_inner_texts()
    log_odds = sum(float(share.replace("−", "-")) for share in shares)
    percent = re.findall(r"\d+", page.locator(".verdict").inner_text())[0]
    assert 100 / (1 + math.exp(-log_odds)) == pytest.approx(int(percent), abs=6)

    press(page, "k")
    expect(page.get_by_text("1 skipped")).to_be_visible()
    assert rows(corrections) == []

    # Only an answer against what reid thinks changes who is who.
    relations, counts = [], [count]
    for _ in range(3):
        is_linked = page.get_by_text("Counted as one person now").is_visible()
        before = journeys(folder)
        question = press(page, "d" if is_linked else "s")
        relations.append("different" if is_linked else "same")
        counts.append(len(changed_journeys(page, folder, before)))
        # A visit that is split off may join somebody else, and the count then stays.
        assert counts[-1] - counts[-2] in ((0, 1) if is_linked else (-1,))
        expect(tally).to_have_text(f"{counts[-1]} people")
        assert [row["relation"] for row in rows(corrections)] == relations
    assert len(set(counts)) > 1

    press(page, "u")
    expect(toast(page)).to_contain_text("Undone")
    expect(page.locator(".pair")).to_have_attribute("data-question", question)
    assert len(rows(corrections)) == 2

    button(page, "Different").click()
    expect(toast(page)).not_to_contain_text("Undone")
    assert rows(corrections)[-1]["relation"] == "different"


def test_a_question_that_another_tab_answers_stays_and_is_called_stale(
    operator: Operator, folder: Path
) -> None:
    first, second = operator.open(folder, "review"), operator.open_tab("review")
    expect(first.locator(".pair")).to_be_visible()
    answered = press(second, "d")
    expect(first.get_by_text("The site has changed")).to_be_visible()
    expect(first.locator(".pair")).to_have_attribute("data-question", answered)
    button(first, "Show the best one").click()
    expect(first.locator(".pair")).not_to_have_attribute("data-question", answered)
    expect(first.locator(".tally")).to_have_text(str(second.locator(".tally").text_content()))
