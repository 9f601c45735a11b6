"""Compares our embeddings of ONNX networks, and their speed, with ONNX Runtime's in Python.

It needs numpy, pillow and onnxruntime, and runs on Linux. Networks get Torchreid's preprocessing.
"""

import argparse
import os
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnxruntime
from PIL import Image

from compare import build_program
from harness import Array, Harness, Job, duration, figure
from inputs import Inputs

CROPS = 16
LEAST_COSINE = 0.9999
MEAN, DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


def preprocess(crop: Array, width: int, height: int) -> Array:
    scaled = Image.fromarray(crop).resize((width, height), Image.Resampling.BILINEAR)
    levels = (np.asarray(scaled, np.float32) / 255 - MEAN) / DEVIATION
    return np.ascontiguousarray(levels.transpose(2, 0, 1)[None])


def least_cosine(ours: Array, theirs: Array) -> float:
    ours, theirs = ours.astype(np.float64), theirs.astype(np.float64)
    lengths = np.linalg.norm(ours, axis=1) * np.linalg.norm(theirs, axis=1)
    return float(((ours * theirs).sum(axis=1) / lengths).min())


def open_peer(network: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(network, options)


def libraries(runtime: Path | None) -> dict[str, list[str]]:
    """The job's further arguments for each of our engines."""
    return {"built-in": []} | ({"ONNX Runtime": [str(runtime)]} if runtime else {})


def compare_yolox(harness: Harness, yolox: Path, crops: Array, runtime: Path | None) -> bool:
    """Prints a row for each of our engines, and tells whether the surest person is as sure.

    Our time includes scaling and suppression, and the peer's is that of the network alone.
    """
    session = open_peer(yolox)
    given = session.get_inputs()[0]
    frame = np.full((*given.shape[2:], 3), 90, np.uint8)
    height, width = crops[0].shape[:2]
    frame[100 : 100 + height, 100 : 100 + width] = crops[0]
    batch = np.ascontiguousarray(frame[..., ::-1].transpose(2, 0, 1)[None], np.float32)

    def peer() -> Array:
        return np.asarray(session.run(None, {given.name: batch})[0][0])

    surest, agree = peer()[:, 4:6].prod(axis=1).max(), True
    for engine, library in libraries(runtime).items():
        with harness.start(Job(["detect", str(yolox), *library], {"frame": frame})) as worker:
            agree &= bool(abs(worker.answer().max(initial=0) - surest) < 1e-4)
            theirs, ours = harness.in_turn([harness.timed(peer), worker.seconds])
        cells = [yolox.name, engine, "", duration(theirs.seconds), duration(ours.seconds)]
        print(f"| {' | '.join(cells)} | {figure(ours.seconds / theirs.seconds)} | |", flush=True)
    return agree


def compare(harness: Harness, network: Path, crops: Array, runtime: Path | None) -> bool:
    """Prints a row for each of our engines, and tells whether their embeddings agree."""
    session = open_peer(network)
    given = session.get_inputs()[0]
    height, width = given.shape[2:]
    batches = [preprocess(crop, width, height) for crop in crops]

    def peer() -> Array:
        outputs = (session.run(None, {given.name: batch}) for batch in batches)
        return np.concatenate([next(one for one in all if one.ndim == 2) for all in outputs])

    wall_clock, agree = replace(harness, cpu_time=False), True
    for engine, library in libraries(runtime).items():
        job = Job(["embed", str(network), *library], {"crops": crops})
        with ExitStack() as stack:
            worker = stack.enter_context(harness.start(job))
            cosine = least_cosine(worker.answer(), peer())
            theirs, ours = harness.in_turn([harness.timed(peer), worker.seconds])
            threaded = [stack.enter_context(wall_clock.start(job, count)) for count in (1, 2)]
            one, two = harness.in_turn([each.seconds for each in threaded])
        cells = [network.name, engine, f"{cosine:.7f}"]
        cells += [duration(side.seconds / len(crops)) for side in (theirs, ours)]
        cells += [figure(ours.seconds / theirs.seconds), figure(one.seconds / two.seconds)]
        print(f"| {' | '.join(cells)} |", flush=True)
        agree &= cosine >= LEAST_COSINE
    return agree


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("networks", nargs="+", type=Path, help="files that take one crop of a fixed size at a time")
    add("--yolox", type=Path, help="a YOLOX detector to time too; it needs --viper")
    add("--runtime", type=Path, help="ONNX Runtime's library, for the feature `onnxruntime`")
    add("--viper", type=Path, help="VIPeR's folder; without it, people are drawn")
    add("--runs", type=int, default=5, help="runs of each side (default: 5)")
    add("--program", type=Path, help="the built Rust side; without it, cargo builds it")
    add("--cpu-time", action="store_true", help="count processor time, for a busy machine")
    arguments = parser.parse_args()
    program = arguments.program or build_program("--features", "networks")
    harness = Harness(program.resolve(), arguments.runs, arguments.cpu_time)
    crops = Inputs(harness, None, arguments.viper).crops[:CROPS]

    print(
        f"onnxruntime {onnxruntime.__version__}, {os.cpu_count()} cores, {harness.instructions}\n"
    )
    print("| Network | Engine | Least cosine | Peer's time | Ours | Ratio | Gain of 2 threads |")
    print("| --- " * 7 + "|")
    agreements = [compare(harness, one, crops, arguments.runtime) for one in arguments.networks]
    if arguments.yolox:
        agreements.append(compare_yolox(harness, arguments.yolox, crops, arguments.runtime))
    if not all(agreements):
        sys.exit(f"A cosine is under {LEAST_COSINE}, or a detector's confidence differs")


if __name__ == "__main__":
    main()
