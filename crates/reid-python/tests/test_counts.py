from datetime import datetime, timedelta, timezone

import pytest

import reid

START = datetime(2026, 3, 14, 8, tzinfo=timezone.utc)


@pytest.fixture
def folder(tmp_path):
    visits = [(1, "door", 0, 10), (1, "hall", 40, 100), (2, "hall", 60, 80)]
    at = START.timestamp()
    rows = [f"{who},{camera},7,{at + start},{at + end}\n" for who, camera, start, end in visits]
    (tmp_path / "visits.csv").write_text("person,camera,track,start,end\n" + "".join(rows))
    return tmp_path


def test_a_folder_is_counted_for_a_chosen_time(folder):
    counts = reid.counts(folder, every=timedelta(minutes=1))
    assert (counts.visitors, counts.median_dwell_seconds, counts.peak_occupancy) == (2, 60, 2)
    assert [period["peak"] for period in counts.occupancy] == [1, 2]
    assert [(flow["from"], flow["to"], flow["walks"]) for flow in counts.flows] == [
        ("door", "hall", 1)
    ]
    for since in [START + timedelta(seconds=90), "2026-03-14 09:01:30"]:
        late = reid.counts(str(folder), since=since, time_zone="+01:00")
        assert [person["dwell_seconds"] for person in late.people] == [10]
    late.save(folder / "late")
    late.report(folder / "late.html", title="Shop & hall", pictures=False)
    assert "09:01:30+01:00" in (folder / "late/visitors.csv").read_text()
    assert "<h1>Shop &#38; hall" in (folder / "late.html").read_text()


def test_bad_arguments_are_refused(folder):
    with pytest.raises(reid.InputError, match="where in the picture"):
        reid.counts(folder, zones=[reid.Zone("till", "hall", [(0, 0), (9, 0), (9, 9)])])
    with pytest.raises(reid.InputError, match="every"):
        reid.counts(folder, every=0)
    with pytest.raises(reid.InputTypeError):
        reid.counts(7)


def test_a_result_and_its_folder_agree(tmp_path):
    manifest = reid.write_demo_site(tmp_path / "site", people=12)
    links = reid.link(manifest, preset="fast")
    links.save(tmp_path / "out")
    counts = reid.counts(links)
    assert counts.visitors == links.person_count
    assert reid.counts(tmp_path / "out").people == counts.people
