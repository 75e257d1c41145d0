"""Leave classes out of training, two at a time, and see if their pages get a low confidence.

python benchmarks/unknown_classes.py ROOT [options of `fit`]
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean

from sklearn.metrics import roc_auc_score

from docgraph.cli.main import run
from docgraph.inference.model import Reading
from docgraph.nn.stored import load_torch_model
from docgraph.reading.files import find_documents
from docgraph.reading.options import ReadOptions
from docgraph.reading.pool import ReadingPool
from docgraph.records import Record


def records_without(root: Path, options: list[str], unknown: list[str]) -> list[Record]:
    with tempfile.TemporaryDirectory() as scratch:
        data, folder = Path(scratch, "data"), Path(scratch, "run")
        for known in (each for each in root.glob("*/*/") if each.name not in unknown):
            link = data / known.relative_to(root)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(known.resolve())
        paths = [f"--data.root={data}", f"--run_dir={folder}"]
        if status := run(["fit", "-c", "classify.yaml", *options, *paths]):
            raise SystemExit(status)
        # Unlike `predict`, this keeps the image features for the next pair of classes.
        model = load_torch_model(folder / "model")
        with ReadingPool(model.reader, ReadOptions()) as pool:
            read = model.builder.read(pool, find_documents([root / "test"], plain_text=True))
            return [model.predict(each) for _, each in read if isinstance(each, Reading)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="class folders in train/ and test/")
    arguments, options = parser.parse_known_args()

    classes = sorted(each.name for each in arguments.root.glob("train/*/"))
    scores, marked = [], {True: [], False: []}
    for start in range(0, len(classes), 2):
        unknown = classes[start : start + 2]
        records = records_without(arguments.root, options, unknown)
        known = [Path(each.file).parent.name not in unknown for each in records]
        scores.append(roc_auc_score(known, [each.confidence for each in records]))
        for is_known, record in zip(known, records, strict=True):
            marked[is_known].append(any(each.code == "unfamiliar" for each in record.reasons))
        print(f"Without {' and '.join(unknown)}: AUROC {scores[-1]:.3f}", flush=True)
    print(f"Mean: {mean(scores):.3f}")
    print(f"Unfamiliar: {mean(marked[False]):.1%} of unknown, {mean(marked[True]):.1%} of known")


if __name__ == "__main__":
    main()
