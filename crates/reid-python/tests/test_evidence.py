"""Probabilities and their reasons, stated travel times, and rows that are nobody's."""

import math

import numpy as np
import pytest
from PIL import Image

import reid


def probability(log_odds):
    return (1 + math.tanh(log_odds / 2)) / 2


def test_each_link_has_a_probability_and_its_reasons(manifest, model):
    links = reid.link(manifest, model)
    fewest, most = links.count_range
    assert fewest <= links.person_count <= most
    assert (links.unassigned_track_count, links.findings) == (0, [])
    assert any("looks" in link.shares for link in links.links)
    assert len(set(links.links)) == len(links.links)
    for link in links.links:
        assert link.first.person == link.second.person
        assert link.log_odds == pytest.approx(link.prior + sum(link.shares.values()))
        assert 0 <= link.confidence <= probability(link.log_odds) + 1e-4


def test_near_misses_are_two_people_and_the_likeliest_come_first(manifest, model):
    misses = reid.link(manifest, model, caution=10).near_misses
    confidences = [miss.confidence for miss in misses]
    assert misses and confidences == sorted(confidences, reverse=True)
    assert all(miss.first.person != miss.second.person and miss.shares for miss in misses)


@pytest.mark.parametrize(
    ("settings", "error", "words"),
    [
        ({"travel": [("cam00", "cam01", 1, 2)]}, reid.InputTypeError, "a dict such as"),
        ({"travel": {("cam00", "cam01"): 5}}, reid.InputTypeError, "a dict such as"),
        ({"travel": {("cam00", "cam01"): (9, 5)}}, reid.InputError, "9 to 5"),
        ({"travel": {("cam00", "hall"): (5, 9)}}, reid.InputError, "hall"),
        ({"travel": {(1, 2): (5, 9), ("2", "1"): (5, 9)}}, reid.InputError, "twice"),
        ({"travel": {(1, 2): (5, 9)}, "use_time": False}, reid.InputError, "use_time"),
    ],
)
def test_wrong_travel_times_are_refused(manifest, model, settings, error, words):
    with pytest.raises(error, match=words):
        reid.link(manifest, model, **settings)


def test_a_scrap_is_nobody(model, crops, tmp_path):
    (tmp_path / "frames").mkdir()
    boxes = []
    for number in range(1, 41):
        frame = np.full((128, 360, 3), 90, np.uint8)
        frame[:, 4 * number : 4 * number + 48] = crops[0]
        Image.fromarray(frame).save(tmp_path / f"frames/{number}.png")
        boxes.append(f"{number},1,{4 * number},0,48,128,1\n")
    boxes.append("20,2,300,0,48,128,1\n")
    (tmp_path / "boxes.txt").write_text("".join(boxes))
    (tmp_path / "site.csv").write_text("camera,tracks,frames,fps\ncam00,boxes.txt,frames,5\n")

    links = reid.link(tmp_path / "site.csv", model)
    assert (links.track_count, links.person_count, links.unassigned_track_count) == (2, 1, 1)
    assert links.people.tolist() == [1] * 40 + [-1]
    assert [links.name_of(person) for person in links.people[-2:]] == ["1", ""]
    assert [leg.track for leg in links.legs] == ["1"]
