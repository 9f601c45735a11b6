"""Linking, identifying and erasing."""

import numpy as np
import pytest

import reid


def test_tracks_in_memory_link_as_their_manifest_does(manifest, model, rows, crops, tmp_path):
    labels = {f"{name}s": [row[name] for row in rows] for name in ("camera", "track", "time")}
    links = reid.link(crops, model, **labels)
    np.testing.assert_array_equal(links.people, reid.link(manifest, model).people)
    assert len(set(zip(links.people, (row["person"] for row in rows), strict=True))) < 118
    assert 95 <= links.person_count <= 105 and f"{links.person_count} people" in repr(links)

    doubt = links.links[0]
    pin = [(leg.camera, int(leg.track)) for leg in (doubt.first, doubt.second)]
    for result, share_a_person in (
        (links, True),
        (reid.link(manifest, model, different=[pin]), False),
    ):
        first, second = (
            {leg.person for leg in result.legs if (leg.camera, int(leg.track)) == track}
            for track in pin
        )
        assert first and second and bool(first & second) == share_a_person
    links.report(tmp_path / "people.html")
    assert "Journeys" in (tmp_path / "people.html").read_text()


def test_a_linker_keeps_its_people_in_a_gallery(tmp_path):
    model, (ann, bob) = reid.Model.for_embeddings("mine", 2), np.eye(2)
    with reid.Gallery(tmp_path / "site.reid", model) as gallery:
        linker = reid.Linker(model, gallery=gallery)
        assert linker.update_with("door", 0, [ann, bob, bob], [4.0, -1.0, 5.0]).tolist() == [
            1,
            -1,
            2,
        ]
        assert linker.update_with("door", 60, [], None).size == 0
        assert [(one.track, one.is_final) for one in linker.answers] == [(4, True), (5, True)]

    gallery = reid.Gallery(tmp_path / "site.reid")
    assert gallery.visits(person=2) == [reid.Visit("2", "door", "5", 0, 0)]
    assert gallery.remove_person(1) == 1
    assert reid.Linker(model, gallery=gallery).update_with(
        "hall", 90, [ann, bob], [1, 2]
    ).tolist() == [3, 2]
    with pytest.raises(reid.ModelMismatchError):
        reid.Linker(reid.Model.for_embeddings("other", 2), gallery=gallery)


def test_boxes_must_fit_their_tracks(model, crops):
    for boxes, tracks in [
        ([[0, 0, 9, 9]], [1, 2]),
        ([[0, 0, 9, 9, 1]], [1]),
        ([[0, 0, 9, 9]], [0.5]),
    ]:
        with pytest.raises(reid.InputError):
            reid.Linker(model).update("cam00", 0, crops[0], boxes, tracks, bgr=False)


def test_identify_remove_and_expire(model, rows, crops):
    gallery = reid.Gallery(None, model)
    for row, crop in zip(rows[4:], crops[4:], strict=True):
        if row["camera"] == rows[0]["camera"]:
            gallery.add(
                row["path"].stem + row["track"],
                crop,
                person=row["person"],
                camera=row["camera"],
                time=row["time"],
            )
    person, camera, count = rows[0]["person"], rows[0]["camera"], len(gallery)
    assert gallery.identify(crops[0], 0.01, camera=camera).person == person
    erased = gallery.remove_person(person)
    assert erased > 0 and gallery.identify(crops[0], 0.01, camera=camera) is None

    early = len(gallery.items(before=100))
    assert gallery.expire(100) == early > 0
    key = gallery.items()[0].key
    assert key in gallery and gallery.remove(key) and not gallery.remove(key)
    assert len(gallery) == count - erased - early - 1


def test_saving_replaces_no_file_of_another_kind(model, tmp_path):
    reid.Gallery(tmp_path / "lobby", model).close()
    with pytest.raises(reid.FileError, match="a gallery"):
        model.save(tmp_path / "lobby")
