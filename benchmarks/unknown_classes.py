"""Leave classes out of training, two at a time, and see if their pages get a low confidence.

python benchmarks/unknown_classes.py ROOT [--config classify.yaml]
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean

from sklearn.metrics import roc_auc_score

import docgraph
from docgraph.cli.main import run


def auroc(root: Path, config: str, unknown: list[str]) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        data, folder = Path(scratch, "data"), Path(scratch, "run")
        for known in (each for each in root.glob("*/*/") if each.name not in unknown):
            link = data / known.relative_to(root)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(known.resolve())
        if status := run(["fit", "-c", config, f"--data.root={data}", f"--run_dir={folder}"]):
            raise SystemExit(status)
        with docgraph.load(folder / "model") as model:
            records = list(model.predict(root / "test"))
    known = [Path(each.file).parent.name not in unknown for each in records]
    return roc_auc_score(known, [each.confidence for each in records])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="class folders in train/ and test/")
    parser.add_argument("--config", default="classify.yaml")
    arguments = parser.parse_args()

    classes = sorted(each.name for each in arguments.root.glob("train/*/"))
    scores = []
    for start in range(0, len(classes), 2):
        unknown = classes[start : start + 2]
        scores.append(auroc(arguments.root, arguments.config, unknown))
        print(f"Without {' and '.join(unknown)}: AUROC {scores[-1]:.3f}", flush=True)
    print(f"Mean: {mean(scores):.3f}")


if __name__ == "__main__":
    main()
