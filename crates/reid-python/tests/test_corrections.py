import reid


def test_an_answer_holds(manifest, model, tmp_path):
    question = reid.link(manifest, model).questions[0]
    (camera, track, *_), (other_camera, other_track, *_) = question.first, question.second
    path = tmp_path / "fixes.csv"
    path.write_text(f"camera,track,person\n{camera},{track},anna\n{other_camera},{other_track},ben")
    links = reid.link(manifest, model, corrections=path)
    names = {(leg.camera, leg.track): links.name_of(leg.person) for leg in links.legs}
    assert (names[camera, track], names[other_camera, other_track]) == ("anna", "ben")
