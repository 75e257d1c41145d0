"""The light wheel's list of packages is part of the full one's, and is all that it needs."""

import json
import os
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import httpx
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from docgraph.samples.pages import write_pages
from tests.bills import write_invoice

ROOT = Path(__file__).parents[1]
FULL, LIGHT = (
    tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    for folder in (ROOT, ROOT / "wheels/predict")
)


def with_their_own(requirements):
    """The names of these distributions, and of all that they need in turn."""
    names, waiting = set(), list(requirements)
    while waiting:
        wanted = Requirement(waiting.pop())
        name = canonicalize_name(wanted.name)
        if name not in names and (not wanted.marker or wanted.marker.evaluate({"extra": ""})):
            names.add(name)
            waiting += metadata.requires(name) or []
    return names


@pytest.fixture(scope="module")
def light(tmp_path_factory):
    """Starts the command in an environment with only the light list's packages, linked in."""
    folder = tmp_path_factory.mktemp("light")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "docgraph").symlink_to(ROOT / "docgraph")
    for distribution in map(metadata.distribution, with_their_own(LIGHT["dependencies"])):
        for top in {file.parts[0] for file in distribution.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(distribution.locate_file(top))

    def start(*arguments):
        line = [folder / "bin/python", "-I", "-m", "docgraph", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(line, cwd=folder, text=True, **pipes)

    return start


def ended(process, status=0):
    out, err = process.communicate()
    assert process.returncode == status, err
    return err if status else out


def test_the_two_wheels_agree():
    assert set(LIGHT["dependencies"]) < set(FULL["dependencies"])
    assert LIGHT["optional-dependencies"].items() <= FULL["optional-dependencies"].items()
    assert (LIGHT["scripts"], LIGHT["license"]) == (FULL["scripts"], FULL["license"])
    assert not {"torch", "dgl", "lightning"} & with_their_own(LIGHT["dependencies"])


@pytest.mark.parametrize("run", ["extraction_run", "classification_run"])
def test_it_predicts_and_reports(light, run, request, docgraph, contracts, tmp_path):
    model = request.getfixturevalue(run) / "model"
    write_pages(tmp_path / "pages", per_class=3, scans=1)
    paths = contracts / "unseen/contract.pdf", next(tmp_path.rglob("*.jpg"))
    full = docgraph("predict", model, *paths, "--no_cache").out
    assert ended(light("predict", model, *paths)) == full
    ended(light("predict", model, *paths, "--out", tmp_path / "results.xlsx"))
    ended(light("report", model, *paths, "--out", tmp_path / "report.html"))
    assert "data:image/webp" in (tmp_path / "report.html").read_text()


def test_it_reads_invoices_with_no_training(light, tmp_path):
    path = write_invoice(tmp_path / "invoice.pdf")
    assert "Brightwater Office Supplies Ltd" in "".join(
        ended(light("predict", "builtin:invoices", path))
    )


def test_it_runs_a_pipeline(light, mail_room, tmp_path):
    inputs = mail_room / "pipeline.yaml", mail_room / "packet.pdf"
    assert '"fields"' in ended(light("predict", *inputs, "--parts", tmp_path, "--workers=1"))
    assert len(list(tmp_path.glob("*.pdf"))) == 3


def test_it_reads_and_serves(light, extraction_run, contracts):
    contract = contracts / "unseen/contract.pdf"
    assert json.loads(ended(light("read", contract)))["pages"][0]["text"]
    assert os.environ["DOCGRAPH_CACHE"] in ended(light("cache"))
    with light("serve", extraction_run / "model", "--port=0") as server:
        try:
            address = server.stdout.readline().split()[-1]
            upload = {"file": ("a.pdf", contract.read_bytes())}
            response = httpx.post(f"{address}/predict", files=upload, trust_env=False, timeout=120)
        finally:
            server.terminate()
    assert "party_a" in response.json()["fields"]


@pytest.mark.parametrize(
    "line",
    [
        "fit -c kie.yaml",
        "test run",
        "check",
        "prepare",
        "label .",
        "ablate -c ablations/kie.yaml",
        "sample pages out",
    ],
)
def test_another_command_says_what_to_install(light, line):
    assert "`pip install .` in a clone" in ended(light(*line.split()), status=2)


def test_a_device_that_needs_torch_says_what_to_install(light, extraction_run):
    refused = light("predict", extraction_run / "model", "a.pdf", "--device=cuda")
    assert "`pip install .` in a clone" in ended(refused, status=2)
