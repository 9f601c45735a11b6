import re
from pathlib import Path

from operating import Operator, button, downloaded, expect_loaded
from playwright.sync_api import Locator, Page, expect
from sites import counts, reid, rows, write_dated_site


def figure(page: Page, name: str) -> Locator:
    return page.locator(".headlines > div", has_text=name).get_by_role("definition").first


def test_figures_and_downloads_are_those_of_the_chosen_time(
    operator: Operator, folder: Path
) -> None:
    whole, early = counts(folder), counts(folder, "--before", "20")
    assert 0 < early["visitors"] < whole["visitors"]
    page = operator.open(folder, "overview")
    expect(figure(page, "Visitors")).to_have_text(str(whole["visitors"]))
    expect(figure(page, "Peak occupancy")).to_have_text(str(whole["peak_occupancy"]))
    for name in ("Occupancy", "Dwell"):
        expect_loaded(page.get_by_role("region", name=name).get_by_role("img"))
    page.get_by_label("Place").select_option("cam01")
    chart = page.get_by_role("img", name="Occupancy")
    expect(chart).to_have_attribute("src", re.compile("camera=cam01"))

    page.get_by_label("Time", exact=True).select_option("custom")
    page.get_by_label("Until", exact=True).fill("0:20")
    page.keyboard.press("Enter")
    expect(figure(page, "Visitors")).to_have_text(str(early["visitors"]))
    page.get_by_text("Download").click()
    table = rows(downloaded(button(page, "Visitors (CSV)")))
    assert {row["person"] for row in table if row["first"]} == {
        person["person"] for person in early["people"]
    }

    page.go_back()
    expect(figure(page, "Visitors")).to_have_text(str(whole["visitors"]))


def test_flows_are_drawn_and_the_report_is_a_download(operator: Operator, demo: Path) -> None:
    busiest = max(counts(demo / "linked")["flows"], key=lambda flow: flow["walks"])
    page = operator.open(demo / "linked", "overview")
    expect_loaded(page.get_by_role("img", name="{from} to {to}: {walks}".format(**busiest)))
    page.get_by_text("Download").click()
    assert "<svg" in downloaded(button(page, "Report for a client (HTML)")).read_text()


def test_it_keeps_up_with_a_live_linker_in_the_sites_zone(
    operator: Operator, demo: Path, tmp_path: Path
) -> None:
    gallery = tmp_path / "site.reid"

    def link_live(start: str) -> None:
        site, model = write_dated_site(demo / "film", start), demo / "linked/site.model"
        options = ["--online", "--model", str(model), "--gallery", str(gallery)]
        reid("link", site, *options, "-o", tmp_path / start[:10])

    # Summer time begins between the two days.
    link_live("2026-03-28T08:00:00Z")
    page = operator.open(gallery, "overview", "--zone", "Europe/Vienna")
    expect(page.get_by_text("28 Mar 2026, 09:00:")).to_be_visible()
    expect(figure(page, "Visitors")).to_have_text(str(counts(gallery)["visitors"]))

    link_live("2026-03-30T08:00:00Z")
    expect(page.get_by_text("30 Mar 2026, 10:01:")).to_be_visible()
    expect(figure(page, "Visitors")).to_have_text(str(counts(gallery)["visitors"]))

    page.get_by_label("Time", exact=True).select_option("custom")
    page.get_by_label("From", exact=True).fill("2026-03-30T10:01")
    late = counts(gallery, "--since", "2026-03-30T08:01:00Z")
    expect(page.get_by_text("30 Mar 2026, 10:01:00 – ")).to_be_visible()
    expect(figure(page, "Visitors")).to_have_text(str(late["visitors"]))
