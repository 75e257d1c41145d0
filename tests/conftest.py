"""Small generated data sets and trained runs, made once and shared by all tests."""

import contextlib
import functools
import io
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from docgraph.cli.main import run
from docgraph.inference.model_folder import load_model
from docgraph.samples.contracts import write_contracts
from docgraph.samples.pages import write_pages
from tests.drawing import join_pdfs

# The networks here are tiny, and several test processes share the cores.
os.environ["OMP_NUM_THREADS"] = "1"


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


def run_in_process(*arguments, status=0):
    """Run a command line through the real router, without paying for a new torch import."""
    out, err, environment = io.StringIO(), io.StringIO(), dict(os.environ)
    try:
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            ended = run([str(each) for each in arguments])
    except SystemExit as stop:  # as after --help
        ended = stop.code
    finally:
        os.environ.clear()
        os.environ.update(environment)
    assert ended == status, err.getvalue()
    return Result(ended, out.getvalue(), err.getvalue())


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["DOCGRAPH_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def docgraph():
    """`docgraph("predict", model, file, status=0)` gives `.out`, `.err` and `.records`."""
    return run_in_process


@pytest.fixture(scope="session")
def executable():
    """The installed command, for tests that need a process of its own."""
    return str(Path(sys.executable).with_name("docgraph"))


@pytest.fixture(scope="session")
def contracts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "contracts"
    write_contracts(folder, count=56, scans=0)
    return folder


@pytest.fixture(scope="session")
def few_contracts(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "few"
    write_contracts(folder, count=6, scans=0)
    return folder


@pytest.fixture(scope="session")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data") / "pages"
    write_pages(folder, per_class=6, scans=0)
    return folder


@pytest.fixture(scope="session")
def extraction_run(contracts, tmp_path_factory):
    """The run folder of a default extractor that has learned the sample contracts."""
    folder = tmp_path_factory.mktemp("runs") / "extraction"
    options = ["--data.root", contracts, "--run_dir", folder, "--trainer.max_epochs=2"]
    run_in_process("fit", "--config", "kie.yaml", *options, "--data.held_out=0")
    return folder


@pytest.fixture(scope="session")
def classification_run(pages, tmp_path_factory):
    """The run folder of a default classifier that has learned the sample pages."""
    folder = tmp_path_factory.mktemp("runs") / "classification"
    options = ["--data.root", pages, "--run_dir", folder, "--trainer.max_epochs=3"]
    run_in_process("fit", "--config", "classify.yaml", *options)
    return folder


@pytest.fixture(scope="session")
def mail_folder(classification_run, extraction_run, pages, contracts, tmp_path_factory):
    """A folder with a pipeline, and a packet.pdf of a form, a contract and a letter.

    The classifier has seen no contract, so each class but `form` has the extractor.
    """
    folder = tmp_path_factory.mktemp("mail")
    for name, run_folder in {"sorter": classification_run, "contracts": extraction_run}.items():
        (folder / name).symlink_to(run_folder / "model")
    entries = "".join(f"  {name}: contracts\n" for name in ("invoice", "letter", "memo", "report"))
    (folder / "pipeline.yaml").write_text(f"classify: sorter\nsplit: true\nextract:\n{entries}")
    form, letter = (min(pages.glob(f"train/{name}/*")) for name in ("form", "letter"))
    join_pdfs(folder / "packet.pdf", form, contracts / "unseen/contract.pdf", letter)
    return folder


_load_once = functools.cache(load_model)


@pytest.fixture
def mail_room(mail_folder, monkeypatch):
    """That folder. Its models are opened once for all tests, which saves a second each time."""
    monkeypatch.setattr("docgraph.inference.opening.load_model", _load_once)
    return mail_folder
