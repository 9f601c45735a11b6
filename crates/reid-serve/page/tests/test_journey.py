import math
import shutil
import subprocess
from pathlib import Path

import pytest
from operating import Operator, button, downloaded, expect_loaded, fill_in, go_to, title
from playwright.sync_api import Page, expect
from sites import boxes, frame_rate, journeys, reid, rows, seconds, write_dated_site


def shown_time(page: Page) -> float:
    return float(page.get_by_role("slider").input_value())


def play_past(page: Page, time: float) -> None:
    button(page, "Play").click()
    for _ in range(300):
        if shown_time(page) > time:
            break
        page.wait_for_timeout(100)
    button(page, "Pause").click()
    assert shown_time(page) > time


def test_the_video_plays_with_the_persons_box(operator: Operator, demo: Path, folder: Path) -> None:
    people = journeys(folder)
    visit = max((row for own in people.values() for row in own), key=seconds)
    person = visit["person"]
    start = min(float(row["start"]) for row in people[person])
    end = max(float(row["end"]) for row in people[person])
    page = operator.open(folder, f"people/{person}")

    # The server cuts a recording every ten seconds, and the video must play on over the cut.
    cut = 10 * math.ceil((float(visit["start"]) + 3) / 10)
    assert cut + 2 < float(visit["end"])
    lane = page.locator(f".lanes > [title={visit['camera']}] + .lane")
    room = lane.bounding_box()
    assert room
    lane.click(position={"x": room["width"] * (cut - 3 - start) / (end - start), "y": 5})
    page.keyboard.press("Space")
    assert cut - 3.2 < shown_time(page) < cut
    play_past(page, cut + 0.3)

    expect(page.get_by_text("Preparing the video")).to_be_hidden()
    video, time = page.locator("video"), shown_time(page)
    assert video.evaluate("video => video.getVideoPlaybackQuality().totalVideoFrames") > 1
    assert video.evaluate("video => video.currentTime") == pytest.approx(time - cut, abs=0.01)
    # Where the tracker missed a frame, the box lies between its neighbors.
    frame, frames = int(time * frame_rate(demo)) + 1, boxes(folder, visit["camera"])
    seen = [number for number in frames if person in frames[number]]
    before = frames[max(number for number in seen if number <= frame)][person]
    after = frames[min(number for number in seen if number >= frame)][person]
    for name, *ends in zip(("x", "y", "width", "height"), before, after, strict=True):
        drawn = float(str(page.locator(".box").get_attribute(name)))
        assert min(ends) - 1 <= drawn <= max(ends) + 1

    page.reload()
    expect(page.locator("video")).to_be_visible()
    assert shown_time(page) == pytest.approx(time, abs=0.01)

    probe = ["ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0"]
    length = subprocess.check_output([*probe, downloaded(button(page, "Clip"))])
    assert seconds(visit) <= float(length) <= seconds(visit) + 2.5


def test_without_videos_and_crops_it_says_so_and_does_the_rest(
    operator: Operator, demo: Path, tmp_path: Path
) -> None:
    film, folder = tmp_path / "film", tmp_path / "people"
    shutil.copytree(demo / "film", film)
    site = write_dated_site(film, "2026-03-14T09:00:00+05:30")
    reid("link", site, "--model", demo / "linked/site.model", "--no-crops", "-o", folder)
    for video in film.glob("*.mp4"):
        video.unlink()

    page = operator.open(folder, "people/1")
    expect(page.get_by_text("14 Mar 2026, 09:00:")).to_be_visible()
    expect(page.locator(".no-video")).to_contain_text("video")
    expect(button(page, "Play")).to_be_disabled()
    expect(page.locator(".crop img")).to_have_count(0)
    fill_in(page, "Name", "Anna")
    expect(title(page)).to_have_text("Anna")
    assert [row["person"] for row in rows(folder / "corrections.csv")] == ["Anna"]

    go_to(page, "Overview")
    expect(page.locator(".notice")).to_have_count(2)
    expect_loaded(page.get_by_role("img", name="Occupancy"))
    go_to(page, "Search")
    expect(page.get_by_text("This site cannot be searched")).to_be_visible()
    go_to(page, "Cameras")
    expect(page.get_by_text("1 video gone")).to_have_count(3)
