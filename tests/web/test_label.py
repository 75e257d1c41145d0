"""From a bare folder to a model, in the browser."""

import csv
import shutil

import httpx
import pytest
from playwright.sync_api import expect

from docgraph.storage.atomic import atomic_write
from tests.web.hands import drag, press, texts
from tests.web.invoices import MARKUP, write_invoice
from tests.web.labelling import FOR_A_FIT, accept, go_to, labelling, name, saved, shown, stop

BUYERS = ["Ann Lee", "Bo Chan", "Cy Dunn", "Di Ekman", "Ed Fox", "Flo Gray"]
GOODS = ["Pens", "Cups", "Tape", "Clips", "Paper", "Glue", "Chalk"]


def sale(number):
    sums = [f"{number + 1}1.50", f"{number + 1}2.25"]
    rows = list(zip(GOODS[number : number + 2], sums, strict=True))
    return BUYERS[number], f"{sum(map(float, sums)):.2f}", rows


@pytest.fixture
def root(tmp_path):
    (root := tmp_path / "sales").mkdir()
    for number in range(len(BUYERS)):
        buyer, total, rows = sale(number)
        table = [("Item", "", "Amount"), *((what, "", amount) for what, amount in rows)]
        write_invoice(root / f"{number}.pdf", [f"Buyer: {buyer}", *table, f"Total: {total}"])
    return root


def quick(root, steps):
    data = f"{{epoch_steps: {steps}, batch_size: 2, relaid_forms: 0, relaid_tables: 0}}"
    config = (
        f"data: {data}\ntrainer: {{max_epochs: 1}}\nmodel: {{schedule: {{validation_passes: 0}}}}"
    )
    (root.parent / "quick.yaml").write_text(config)
    return "--config=quick.yaml"


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def edit(path, text):
    """In one step, or a save that is being tried again might meet an empty file."""
    with atomic_write(path) as draft:
        draft.write_text(text)


def give(page, path, words, key):
    drag(page, path, words)
    press(page, key)


def test_fields(page, root, docgraph):
    with labelling(root, quick(root, 12)) as server:
        page.goto(server.address)
        name(page, fields="buyer, total")
        for _ in range(3):
            path = root / shown(page)
            for key, words in zip("12", sale(int(path.stem)), strict=False):
                give(page, path, words, key)
            accept(page)
        file = shown(page)
        buyer, total, _ = sale(int(file[0]))
        expect(page.get_by_label("total", exact=True)).to_have_value(total, timeout=FOR_A_FIT)
        expect(page.get_by_label("buyer", exact=True)).to_have_value(buyer)
        assert len(table(root / "labels.csv")) == 1 + 3

        page.get_by_label("buyer", exact=True).fill(MARKUP)
        expect(page.locator("#field-0 .remark")).to_contain_text("not found in the text")
        assert table(root / "labels.csv")[-1] == [file, MARKUP, "?"]
        accept(page)
        assert table(root / "labels.csv")[-1] == [file, MARKUP, total]
        expect(page.locator("#learning")).to_contain_text("1 of the last 2 suggestions right")
        file = shown(page)
        said = stop(server)
    assert "runs/label-sales/model has learned" in said
    assert "fit --config kie.yaml --config quick.yaml --data.root sales" in said
    assert [path.name for path in (root.parent / "runs").iterdir()] == ["label-sales"]
    [record] = docgraph("predict", root.parent / "runs/label-sales/model", root / file).records
    assert record["fields"]["total"][0]["value"] == sale(int(file[0]))[1]


def test_rows(page, root, docgraph):
    with labelling(root, quick(root, 12)) as server:
        page.goto(server.address)
        name(page, group="lines", cells="description, amount")
        for _ in range(3):
            path = root / shown(page)
            for what, amount in sale(int(path.stem))[2]:
                give(page, path, what, "1")
                give(page, path, amount, "2")
            accept(page)
        file = shown(page)
        first, second = sale(int(file[0]))[2]
        cell = page.get_by_label("amount, row 2")
        expect(cell).to_have_value(second[1], timeout=FOR_A_FIT)
        cell.fill("7.00")
        saved(page)
        assert table(root / "labels.lines.csv")[7:] == [[file, second[0], "7.00"], [file, "?", "?"]]
        page.reload()
        expect(cell).to_have_value("7.00")
        assert texts(page.locator("#grids textarea")) == [*first, second[0], "7.00"]
        accept(page)
        assert sorted(table(root / "labels.lines.csv")[7:]) == sorted(
            [[file, *first], [file, second[0], "7.00"]]
        )
        file = shown(page)
        stop(server)
    [record] = docgraph("predict", root.parent / "runs/label-sales/model", root / file).records
    found = [
        tuple(cell["value"] for cell in row["cells"].values()) for row in record["rows"]["lines"]
    ]
    assert found == sale(int(file[0]))[2]


def test_classes(page, pages, tmp_path, docgraph):
    (root := tmp_path / "mail").mkdir()
    for kind in ("invoice", "letter"):
        for number, path in enumerate(sorted(pages.glob(f"train/{kind}/*"))[:4]):
            shutil.copy(path, root / f"{kind}{number}.pdf")
    (tmp_path / "quick.yaml").write_text("model: {image_encoder: null}\ntrainer: {max_epochs: 1}")
    with labelling(root, "--config=quick.yaml") as server:
        page.goto(server.address)
        name(page, classes="invoice, letter")
        shown(page)
        press(page, "a")
        expect(page.locator("#status")).to_contain_text("choose a class first")
        for file in ("invoice0.pdf", "letter0.pdf", "invoice1.pdf", "invoice2.pdf", "letter1.pdf"):
            go_to(page, file)
            press(page, "1" if "invoice" in file else "2")
        go_to(page, "letter2.pdf")
        expect(page.locator(".choice", has_text="predicted")).to_be_visible(timeout=FOR_A_FIT)
        assert len(table(root / "labels.csv")) == 1 + 5
        for typed, labels in (("m", 6), ("", 5)):
            page.get_by_label("Another class").fill(typed)
            saved(page)
            assert len(table(root / "labels.csv")) == 1 + labels
        page.get_by_label("Another class").fill("memo")
        accept(page)
        assert table(root / "labels.csv")[-1] == ["letter2.pdf", "memo"]
        expect(page.locator("#learning")).to_contain_text("0 of the last 1 suggestion right")
        stop(server)
    [record] = docgraph("predict", tmp_path / "runs/label-mail/model", root / "letter3.pdf").records
    assert record["label"] == "letter"


def test_typing_goes_on_while_values_arrive_and_outlives_its_tab(page, root):
    path = root / "labels.csv"
    path.write_text("file,buyer,total\n0.pdf,Cy,1\n")
    with labelling(root) as server:
        page.goto(server.address)
        shown(page)
        go_to(page, "0.pdf")
        page.get_by_role("button", name="Add: buyer").click()
        page.keyboard.type("Ann ")
        saved(page)
        edit(path, path.read_text().replace(",1", ",2"))
        expect(page.get_by_label("total", exact=True)).to_have_value("2")
        page.keyboard.type("Lee")
        other = page.context.new_page()
        page.close()
        other.goto(server.address)
        shown(other)
        go_to(other, "0.pdf")
        expect(other.get_by_label("buyer", exact=True).last).to_have_value("Ann Lee")
        assert table(path)[1] == ["0.pdf", '["Cy", "Ann Lee"]', "2"]
        assert "No model was fitted" in stop(server)


def test_unticking_takes_the_labels_out_also_at_a_second_try(page, root):
    path, whole = root / "labels.csv", "file,buyer,total\n0.pdf,Cy,1\n"
    path.write_text(whole)
    with labelling(root) as server:
        page.goto(server.address)
        shown(page)
        go_to(page, "0.pdf")
        edit(path, whole + '1.pdf,"Bo')
        page.locator("#checked").click()
        page.get_by_role("button", name="Take them out").click()
        expect(page.locator("#not-stored")).to_contain_text("quotation mark")
        edit(path, whole)
        saved(page)
        assert table(path)[1:] == []
        assert texts(page.locator("#panel textarea")) == ["", ""]
        expect(page.locator("#checked")).not_to_be_checked()


def test_tabs_outsiders_and_a_kill_lose_nothing(page, root):
    path = root / "labels.csv"
    path.write_text("file,buyer,total\n0.pdf,Ann Lee,1\n")
    (root.parent / "secret.pdf").write_bytes((root / "0.pdf").read_bytes())
    (root / "link.pdf").symlink_to(root.parent / "secret.pdf")
    with labelling(root) as server, httpx.Client(trust_env=False) as client:
        origin = server.address.rsplit("/", 2)[0]
        assert "link.pdf" not in client.get(server.address).text
        assert client.get(f"{server.address}documents/6").status_code == 422
        for address, headers in [
            (f"{origin}/", {}),
            (f"{origin}/wrong/state", {}),
            (server.address, {"host": "example.test"}),
            (f"{server.address}state", {"origin": "http://127.0.0.1:1"}),
        ]:
            assert client.get(address, headers=headers).status_code == 403

        other = page.context.new_page()
        other.route("**/state*", lambda route: None)  # It hears nothing of the first tab.
        for tab in (page, other):
            tab.goto(server.address)
            shown(tab)
            go_to(tab, "0.pdf")
        page.get_by_label("total", exact=True).fill("2")
        saved(page)
        other.get_by_label("buyer", exact=True).fill("Al")
        expect(page.get_by_label("buyer", exact=True)).to_have_value("Al")
        other.get_by_label("total", exact=True).fill("3")
        expect(other.locator("#message")).to_contain_text("was not saved")
        expect(other.get_by_label("total", exact=True)).to_have_value("2")
        other.close()

        edit(path, 'file,buyer,total\n0.pdf,Al,2\n1.pdf,"Bo')
        page.get_by_label("total", exact=True).fill("4")
        expect(page.locator("#not-stored")).to_contain_text("quotation mark")
        edit(path, "file,buyer,total\n0.pdf,Al,2\n1.pdf,Bo,\n")
        saved(page)
        server.kill()
        assert path.read_text() == "file,buyer,total\n0.pdf,Al,4\n1.pdf,Bo,\n"
        page.get_by_label("total", exact=True).fill("5")
        expect(page.locator("#not-stored")).to_contain_text("has stopped")
