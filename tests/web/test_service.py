import json
import os
import re
import select
import socket
import subprocess
import threading
import urllib.error
import urllib.request
from contextlib import ExitStack, contextmanager
from http.client import HTTPResponse

import httpx
import pytest
from playwright.sync_api import expect

from docgraph import load
from docgraph.formats.limits import Limits
from docgraph.inference.predictor import Predictor
from docgraph.reading.pool import ReadingPool
from docgraph.reading.reader import Reader
from docgraph.records import Extraction
from docgraph.service import admission
from docgraph.service.app import create_app
from docgraph.service.server import Server
from tests.reading.making import zipped
from tests.reading.test_pool import CRASHES, HANGS, RAISES, Fragile, fragile
from tests.web.invoices import MARKUP, by_place

FORM = "multipart/form-data; boundary=edge"
OPENING = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="a.pdf"\r\n\r\n'
CLOSING = b"\r\n--edge--\r\n"


@contextmanager
def serving(predictor, **options):
    server = Server(create_app(predictor, **options))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def predictor(extraction_run):
    limits = Limits(max_megabytes=0.2)
    with load(extraction_run / "model", workers=1, cache=False, limits=limits) as predictor:
        yield predictor


@pytest.fixture(scope="module")
def client(predictor):
    with serving(predictor, hosts=["docs.example"]) as client:
        yield client


@pytest.fixture
def contract(contracts):
    return contracts / "unseen/contract.pdf"


@contextmanager
def begun_upload(client, length):
    """A connection on which the server has admitted an upload, and waits for its body."""
    with socket.create_connection(("127.0.0.1", client.base_url.port), timeout=120) as connection:
        head = f"POST /predict HTTP/1.1\r\nHost: localhost\r\nContent-Type: {FORM}\r\n{length}\r\n"
        connection.sendall(f"{head}Expect: 100-continue\r\n\r\n".encode())
        assert connection.recv(1024).startswith(b"HTTP/1.1 100")
        yield connection


def answer_on(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return response.status, json.load(response)


def test_the_record_is_that_of_predict(client, docgraph, extraction_run, contract):
    [record] = docgraph("predict", extraction_run / "model", contract).records
    response = client.post("/predict", files={"file": ("../合同.PNG", contract.read_bytes())})
    assert (response.status_code, response.json()) == (200, record | {"file": "../合同.PNG"})


def test_an_archive_gives_a_list(client, contract):
    archive = zipped({"a.pdf": contract.read_bytes(), "b.pdf": b""})
    response = client.post("/predict", files={"file": ("z.zip", archive)})
    good, bad = response.json()
    assert (response.status_code, good["file"], bad["file"]) == (200, "z.zip/a.pdf", "z.zip/b.pdf")
    assert "fields" in good and "empty" in bad["error"]


def test_a_pipeline_gives_a_list(mail_room, page):
    packet = mail_room / "packet.pdf"
    with load(mail_room / "pipeline.yaml", workers=1) as pipeline, serving(pipeline) as client:
        [record] = client.post("/predict", files={"file": ("a.txt", b"Dear Sir")}).json()
        assert (record["file"], record["page_range"]) == ("a.txt", [1, 1])
        assert client.post("/predict", files={"file": ("a.pdf", b"")}).status_code == 422
        assert "The fields of letter" in client.get("/docs").text
        page.goto(str(client.base_url))
        page.set_input_files("#files", packet)
        expect(page.locator("h3")).to_have_text([f"packet.pdf, page {n}" for n in (1, 2, 3)])
        expect(page.locator("#results")).to_contain_text(re.compile("Class.*party_a"))


@pytest.mark.parametrize(
    ("sent", "status", "cause"),
    [
        ({"files": {"file": ("a.pdf", b"")}}, 422, "empty"),
        ({"files": {"file": ("a.pdf", b"%PDF-1.7 and no more")}}, 422, "damaged"),
        ({"files": {"file": ("a.pdf", bytes(200_001))}}, 413, "0.2 MB"),
        ({"files": {"file": ("a.pdf", bytes(5_000_000))}}, 413, "0.2 MB"),
        ({"files": {"document": ("a.pdf", b"x")}}, 400, "field `file`"),
        ({"files": [("file", ("a.pdf", b"x"))] * 2}, 400, "Send one file"),
        ({"data": {"file": "a.pdf"}}, 400, "no file"),
        ({"content": b"no form", "headers": {"content-type": FORM}}, 400, "Send one file"),
    ],
)
def test_a_refusal_gives_the_cause(client, sent, status, cause):
    response = client.post("/predict", **sent)
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_a_chunked_upload_is_refused_before_it_ends(client):
    with begun_upload(client, "Transfer-Encoding: chunked") as connection:
        for chunk in (OPENING, *[bytes(100_000)] * 3):
            connection.sendall(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        assert answer_on(connection)[0] == 413


def test_a_client_that_sends_all_before_it_reads_sees_the_refusal(client):
    body = OPENING + bytes(20_000_000) + CLOSING
    request = urllib.request.Request(f"{client.base_url}/predict", body, {"Content-Type": FORM})
    with pytest.raises(urllib.error.HTTPError, match="413"):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)


@pytest.fixture
def fragile_predictor(predictor):
    """Its OCR fails as `tests.reading.test_pool.fragile` asks."""
    with Predictor(predictor.model, predictor.options) as other:
        other.pool = ReadingPool(Reader(Fragile()), predictor.options)
        yield other


@contextmanager
def hanging_request(client, folder):
    body = OPENING + fragile(folder, HANGS).path.read_bytes() + CLOSING
    with begun_upload(client, f"Content-Length: {len(body)}") as connection:
        connection.sendall(body)
        yield


def test_a_request_passes_a_long_one_until_the_queue_is_full(fragile_predictor, contract, tmp_path):
    upload = {"file": ("a.pdf", contract.read_bytes())}
    # Stopping would wait ten minutes, if the work of clients that have gone went on.
    with serving(fragile_predictor, queue=1) as client, hanging_request(client, tmp_path):
        assert client.post("/predict", files=upload).status_code == 200
        with hanging_request(client, tmp_path):
            refused = client.post("/predict", files=upload)
            assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
            assert client.get("/health").json() == {"status": "ok", "task": "extraction"}


def test_a_bug_is_not_blamed_on_the_file(fragile_predictor, contract, tmp_path, monkeypatch):
    with serving(fragile_predictor) as client:

        def ask(path):
            response = client.post("/predict", files={"file": path.read_bytes()})
            return response.status_code, "A bug" in response.json()["error"]

        assert ask(fragile(tmp_path, RAISES).path) == (500, True)
        assert ask(fragile(tmp_path, CRASHES).path) == (422, False)
        monkeypatch.setattr(fragile_predictor.model, "predict", lambda reading: 1 / 0)
        assert ask(contract) == (500, True)


def trickle(connection):
    """Send a byte at a time, with no long pause, until the server answers."""
    connection.sendall(OPENING)
    while not select.select([connection], [], [], 0.02)[0]:
        connection.sendall(b"x")
    return answer_on(connection)


def test_a_trickling_upload_gives_up_its_place(predictor):
    with serving(predictor, queue=0, upload_seconds=0.3) as client:
        for _ in range(2):
            with begun_upload(client, "Content-Length: 3000") as connection:
                status, body = trickle(connection)
                assert (status, "--upload_seconds" in body["error"]) == (408, True)


def test_a_slow_upload_makes_room_for_another(predictor, contract, monkeypatch):
    monkeypatch.setattr(admission, "_GRACE_SECONDS", 0)
    upload = {"file": ("a.pdf", contract.read_bytes())}
    with (
        serving(predictor, queue=0, upload_seconds=1000) as client,
        begun_upload(client, "Content-Length: 3000") as slow,
    ):
        assert client.post("/predict", files=upload).status_code == 200
        assert answer_on(slow)[0] == 408


def test_stopping_waits_for_no_upload(predictor, monkeypatch):
    monkeypatch.setattr(admission, "_GRACE_SECONDS", 0)
    with ExitStack() as later:
        with serving(predictor, upload_seconds=1000) as client:
            slow = later.enter_context(begun_upload(client, "Content-Length: 3000"))
        assert answer_on(slow) == (503, {"error": "The server is stopping. Send the file again."})


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:1"}, 200),
        ({"host": "[::1]:1"}, 200),
        ({"host": "Docs.Example", "origin": "https://docs.example"}, 200),
        ({"host": "other.example"}, 400),
        ({"host": "127.0.0.1.other.example"}, 400),
        ({"host": "[broken"}, 400),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "null"}, 403),
    ],
)
def test_it_answers_only_to_its_own_names(client, headers, status):
    assert client.get("/health", headers=headers).status_code == status


def test_its_pages_work_and_load_nothing_from_elsewhere(client, page, contract):
    api = client.get("/openapi.json").json()["paths"]["/predict"]["post"]
    assert "multipart/form-data" in api["requestBody"]["content"]
    assert {"200", "413", "422", "503"} <= api["responses"].keys()
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(str(client.base_url))
    uploads = {"<b>a.pdf": contract.read_bytes(), "bad.pdf": b"junk"}
    page.set_input_files(
        "#files",
        [{"name": n, "mimeType": "application/pdf", "buffer": b} for n, b in uploads.items()],
    )
    expect(page.locator("section", has_text="<b>a.pdf").locator("table")).to_contain_text("party_a")
    expect(page.locator(".error")).to_contain_text("not a PDF")
    record = client.post("/predict", files={"file": ("a.pdf", contract.read_bytes())}).json()
    verdict = "To review" if record["review"] else "Needs no review"
    expect(page.locator(".doubt, .good")).to_have_text(verdict)
    expect(page.locator("li")).to_have_text([reason["message"] for reason in record["reasons"]])
    page.get_by_role("link", name="The API").click()
    expect(page.locator("#Extraction th")).to_contain_text(["absent", "review", "reasons"])
    expect(page.locator("#Reason")).to_contain_text("one of doubtful, missing")
    expect(page.locator("main")).to_contain_text("POST /predict")
    assert all(url.startswith(str(client.base_url)) for url in requests)


def test_its_pages_show_rows_and_tell_of_the_model(page, invoices):
    with by_place() as predictor, serving(predictor, queue=4) as client:
        api = client.get("/openapi.json").json()
        record = api["components"]["schemas"]["Extraction"]["properties"]
        assert list(record["fields"]["properties"]) == ["total", "buyer"]
        _, own = record["rows"]["properties"]["lines"]["items"]["allOf"]
        assert "decimal" in own["properties"]["cells"]["properties"]["amount"]["description"]

        page.goto(str(client.base_url))
        spot = {"x": 700, "y": 150}
        dropped = {"items": [], "files": [str(invoices), str(invoices / "a.pdf")]}
        browser = page.context.new_cdp_session(page)
        for kind in ("dragEnter", "dragOver", "drop"):
            data = dropped | {"dragOperationsMask": 1}
            browser.send("Input.dispatchDragEvent", {"type": kind, "data": data, **spot})
        expect(page.locator(".error")).to_contain_text("This is a folder")
        expect(page.locator(".rows tr")).to_have_count(5)
        wrapped = ["3", f"{MARKUP} and its box", "", "1.00", "1, 3", "98%"]
        expect(page.locator(".rows tr").nth(3).locator("td")).to_have_text(wrapped)
        expect(page.locator(".to-review")).to_contain_text("Odd tape")

        page.get_by_role("link", name="The API").click()
        expect(page.locator("#example")).to_contain_text(f"@a.pdf {client.base_url}/predict")
        example = Extraction.model_validate_json(page.locator("#answer").inner_text())
        assert example.rows["lines"][0].cells["amount"].value == "1209.00"
        names = ["total", "buyer", "description", "quantity", "amount"]
        expect(page.locator("#model [scope=row]")).to_have_text(names)
        expect(page.locator("#limits")).to_contain_text(re.compile("500 MB.*2,000.*once5", re.S))
        expect(page.locator("#Value")).to_contain_text("fractions of the upright page")


def test_the_command_serves_a_classifier_and_leaves_nothing(
    executable, docgraph, classification_run, pages, tmp_path
):
    model, note, scratch = classification_run / "model", tmp_path / "note.TXT", tmp_path / "scratch"
    note.write_text("Dear Sir,\n\nThank you for your letter.")
    scratch.mkdir()
    paths = [note, next(pages.glob("test/memo/*"))]
    environment = os.environ | {"TMPDIR": str(scratch), "DOCGRAPH_CACHE": str(scratch / "cache")}
    command = [executable, "serve", model, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as server:
        try:
            address = server.stdout.readline().split()[-1]
            assert address.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
                for path, record in zip(
                    paths, docgraph("predict", model, *paths).records, strict=True
                ):
                    response = client.post(
                        "/predict", files={"file": (path.name, path.read_bytes())}
                    )
                    assert response.json() == record | {"file": path.name}
                assert client.get("/health", headers={"host": "other.example"}).status_code == 400
                assert "form, invoice, letter, memo, report" in client.get("/docs").text
            assert [path for path in scratch.rglob("*") if path.is_file()] == []
            port = address.rpartition(":")[2]
            assert "Cannot listen" in docgraph("serve", model, "--port", port, status=2).err
        finally:
            server.terminate()
    assert server.returncode == 0
