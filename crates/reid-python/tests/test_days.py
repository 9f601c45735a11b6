"""A gallery over several days, on synthetic embeddings."""

from datetime import timedelta

import numpy as np
import pytest

import reid

DAY = 86_400


def test_people_return_staff_are_named_and_old_visits_go() -> None:
    rng = np.random.default_rng(0)
    outfits = rng.normal(size=(30, 64))
    tracks = np.repeat(np.arange(20), 2)

    def looks(people: np.ndarray) -> np.ndarray:
        return outfits[people] + 0.3 * rng.normal(size=(len(people), 64))

    def day(first: int, start: int) -> reid.Links:
        times = start + 10 * tracks + np.arange(40) % 2
        seen = looks(first + tracks)
        return reid.link(seen, cameras="door", tracks=tracks, times=times, gallery=gallery)

    gallery = reid.Gallery(None, reid.Model.for_embeddings("mine", 64))
    gallery.enroll("anna", looks(np.array([12, 12])), group="staff")
    monday, tuesday = day(0, 0), day(10, DAY)
    assert list(tuesday.people[:20]) == list(monday.people[20:])
    assert [tuesday.is_returning(own) for own in tuesday.people] == [True] * 20 + [False] * 20
    assert (monday.name_of(monday.people[24]), monday.group_of(monday.people[24])) == (
        "anna",
        "staff",
    )

    found = gallery.find_person(outfits[12])
    assert found and (found.person, found.group, len(found.visits)) == ("anna", "staff", 2)
    assert gallery.set_retention(timedelta(hours=1)) == 40
    assert (gallery.retention, len(gallery.visits())) == (3600, 20)
    with pytest.raises(reid.NotFoundError, match="no video"):
        gallery.write_clips("anna", "clips")
