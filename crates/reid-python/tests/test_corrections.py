import csv

import reid


def test_an_answer_holds(manifest, model, tmp_path):
    question = reid.link(manifest, model).questions[0]
    (camera, track, *_), (other_camera, other_track, *_) = question.first, question.second
    path = tmp_path / "fixes.csv"
    path.write_text(f"camera,track,person\n{camera},{track},anna\n{other_camera},{other_track},ben")
    links = reid.link(manifest, model, corrections=path)
    names = {(leg.camera, leg.track): links.name_of(leg.person) for leg in links.legs}
    assert (names[camera, track], names[other_camera, other_track]) == ("anna", "ben")


def test_a_person_is_erased_from_a_folder(manifest, model, tmp_path):
    links = reid.link(manifest, model, output=tmp_path)
    assert reid.erase_person(tmp_path, 1) == sum(leg.person == 1 for leg in links.legs)
    with open(tmp_path / "people.csv") as table:
        people = [int(row["person"] or -1) for row in csv.DictReader(table)]
    assert people == [-1 if person == 1 else person for person in links.people]
