"""`predict --out` loses no finished work."""

import json
import os
import shutil
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from docgraph.errors import ConfigError, DocumentError
from docgraph.inference.extractor import Extractor
from tests.reading.making import scan, write_pdf

STORED = Path(__file__).parents[1] / "stored/format-1"
FILES = [f"in/{number}.pdf" for number in range(4)]
# The real command, but it stops before the third file and waits to be told to go on.
PAUSING = """
import sys
from docgraph.cli.main import main
from docgraph.inference.extractor import Extractor

def pausing(model, reading, predict=Extractor.predict):
    if reading.source.name == "in/2.pdf":
        print("half way", flush=True)
        sys.stdin.readline()
    return predict(model, reading)

Extractor.predict = pausing
main()
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(STORED / "extractor", "model")
    for name in ("in", "out", "tmp"):
        Path(name).mkdir()
    for name, path in zip(FILES, sorted((STORED / "contracts").iterdir()), strict=True):
        shutil.copy(path, name)


@pytest.fixture
def model_sees(monkeypatch):
    """The files that reach the model in this process. `.faults` holds what to raise at which."""

    class Seen(list):
        faults = None

    def noting(model, reading, predict=Extractor.predict):
        if fault := seen.faults.pop(reading.source.name, None):
            raise fault
        seen.append(reading.source.name)
        return predict(model, reading)

    seen = Seen()
    seen.faults = {}
    monkeypatch.setattr(Extractor, "predict", noting)
    return seen


def command(out, *more):
    return ["predict", "model", "in", "--workers=1", "--out", out, *more]


@pytest.mark.parametrize(
    ("stop", "out"),
    [(signal.SIGKILL, "out/a.xlsx"), (signal.SIGTERM, "out/a.csv"), (signal.SIGINT, "out/a.jsonl")],
)
def test_a_killed_run_goes_on_to_the_same_file(docgraph, model_sees, stop, out):
    Path(out).write_text("earlier")
    with subprocess.Popen(
        [sys.executable, "-c", PAUSING, *command(out, "--no_cache")],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(Path("tmp").absolute())},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        assert run.stdout.readline() == b"half way\n"
        assert "Another run is writing" in docgraph(*command(out), status=2).err
        run.send_signal(stop)
        assert b"Traceback" not in run.stderr.read()  # It ends when the workers have gone too.
    assert Path(out).read_text() == "earlier"
    assert not [path for path in Path("tmp").rglob("*") if path.is_file()]
    [kept] = Path("out").glob(".*")
    assert stat.S_IMODE(kept.stat().st_mode) == 0o700

    assert "2 of 4" in docgraph(*command(out, "--no_cache")).err
    assert model_sees == FILES[2:]
    assert list(Path("out").iterdir()) == [Path(out)]
    docgraph(*command(whole := Path(out).name))
    assert Path(out).read_bytes() == Path(whole).read_bytes()


@pytest.fixture
def interrupt(docgraph, model_sees):
    def at(name, *arguments):
        model_sees.faults[name] = KeyboardInterrupt()
        assert "same command goes on" in docgraph(*arguments, status=130).err
        model_sees.clear()

    return at


def test_a_shard_goes_on(docgraph, model_sees, interrupt):
    interrupt(FILES[3], *(arguments := command("out/a.jsonl", "--shard=2/2")))
    docgraph(*arguments)
    assert model_sees == FILES[3:]
    records = map(json.loads, Path("out/a.jsonl").read_text().splitlines())
    assert [record["file"] for record in records] == FILES[1::2]


def test_changed_new_and_failed_files_are_done_again(docgraph, model_sees, interrupt):
    model_sees.faults[FILES[1]] = DocumentError("The network was down.")
    interrupt(FILES[3], *command("in/a.csv"))
    before = Path(FILES[0]).stat()
    write_pdf(Path(FILES[0]))
    os.utime(FILES[0], ns=(before.st_atime_ns, before.st_mtime_ns))
    write_pdf(Path("in/00.pdf"))
    docgraph(*command("in/a.csv"))
    assert model_sees == [FILES[0], "in/00.pdf", FILES[1], FILES[3]]
    resumed = Path("in/a.csv").read_bytes()
    docgraph(*command("in/a.csv"))
    assert Path("in/a.csv").read_bytes() == resumed


@pytest.mark.parametrize("change", ["weights", "--limits.max_pages=99", "--password=x"])
def test_other_settings_reuse_nothing(docgraph, model_sees, interrupt, change):
    interrupt(FILES[2], *(arguments := command("out/a.csv")))
    if change == "weights":
        weights = bytearray(Path("model/network.safetensors").read_bytes())
        weights[-4] ^= 1
        Path("model/network.safetensors").write_bytes(weights)
    else:
        arguments.append(change)
    docgraph(*arguments)
    assert model_sees == FILES


def test_damaged_lines_of_the_journal_are_done_again(docgraph, model_sees, interrupt):
    interrupt(FILES[3], *command("out/a.csv"))
    [journal] = Path("out").glob(".*/journal")
    journal.write_bytes(journal.read_bytes().replace(b'"pages":', b'"pages":1', 1)[:-9])
    interrupt(FILES[3], *command("out/a.csv"))
    docgraph(*command("out/a.csv"))
    assert model_sees == FILES[3:]
    docgraph(*command("whole.csv"))
    assert Path("out/a.csv").read_bytes() == Path("whole.csv").read_bytes()


def test_a_missing_program_keeps_the_work(docgraph, model_sees, monkeypatch):
    manifest = json.loads(Path("model/manifest.json").read_bytes())
    settings = {"enlarge_to": 2000, "segmentation": 3, "straighten": True}
    engine = {"class_path": "docgraph.reading.ocr.tesseract.Tesseract", "init_args": settings}
    manifest["reader"]["ocr"] = engine
    Path("model/manifest.json").write_text(json.dumps(manifest))
    scan().save("in/9.png")
    with monkeypatch.context() as bare:
        bare.setenv("PATH", "tmp")
        result = docgraph(*command("out/a.csv", "--no_cache"), status=ConfigError.exit_status)
    assert "tesseract" in result.err
    docgraph(*command("out/a.csv", "--no_cache"))
    assert model_sees == [*FILES, "in/9.png"]


@pytest.mark.parametrize(("out", "room"), [("out/a.jsonl", 0.6), ("out/a.xlsx", 1.1)])
def test_a_full_disk_keeps_the_work(docgraph, model_sees, out, room):
    """A limit on each file's size stands in for it: the journal meets it, or the workbook does."""
    docgraph(*command("whole.jsonl"))
    most = int(room * Path("whole.jsonl").stat().st_size)
    script = (
        "import resource; from docgraph.cli.main import main; "
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({most}, {most})); main()"
    )
    full = subprocess.run(
        [sys.executable, "-B", "-c", script, *command(out)], capture_output=True, text=True
    )
    assert (full.returncode, "File too large" in full.stderr) == (2, True), full.stderr
    assert "Traceback" not in full.stderr
    model_sees.clear()
    docgraph(*command(out))
    assert FILES[0] not in model_sees
    docgraph(*command(whole := Path(out).name))
    assert Path(out).read_bytes() == Path(whole).read_bytes()
