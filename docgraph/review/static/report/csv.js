// A CSV file to its rows, as the report writes it or as a spreadsheet saves it again.

class TableError extends Error {}

const columnKey = (name) => tidy(name).toLowerCase().replace(/[\s_-]+/g, "_");
const isFileColumn = (name) => /^file(_?name)?$/.test(columnKey(name));

// Excel's plain CSV is in the computer's code page, which the file does not name.
function decodeTable(buffer, codePage) {
  const mark = new Uint8Array(buffer).slice(0, 2).join();
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[mark] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(buffer);
  } catch {
    return new TextDecoder(codePage).decode(buffer);
  }
}

function* csvRows(text, separator) {
  const cell = new RegExp(`(?: *"([^"]*(?:""[^"]*)*)" *|(?! *")([^${separator}\\n]*))([${separator}\\n]|$)`, "y");
  for (let [cells, number] = [[], 1]; cell.lastIndex < text.length || cells.length;) {
    const match = cell.exec(text);
    if (!match) throw new TableError(`Row ${number} has a quotation mark that is not closed.`);
    cells.push(unguarded(match[1]?.replaceAll('""', '"') ?? match[2]));
    if (match[3] === separator) continue;
    yield { number, cells, ended: Boolean(match[3]) };
    [cells, number] = [[], number + 1];
  }
}

// The header, and the rows below it that hold something.
function readCsv(saved) {
  const text = saved.replace(/\r\n?/g, "\n");
  const heads = (cells) => cells.filter(tidy).length > 1 && cells.some(isFileColumn);
  const separator = [...",;\t|"].find((mark) =>
    text.split("\n", 50).some((line) => heads(line.replaceAll('"', "").split(mark))));
  const rows = separator ? [...csvRows(text, separator)].filter(({ cells }) => cells.some(tidy)) : [];
  const first = rows.findIndex(({ cells }) => heads(cells));
  if (first < 0) throw new TableError("It is no CSV table with a column named file. Save it as CSV or JSON Lines.");
  const header = rows[first].cells;
  for (const { number, cells, ended } of rows.slice(first + 1)) {
    if (cells.slice(header.length).some(tidy) || (!ended && header.slice(cells.length).some(tidy))) {
      throw new TableError(`Row ${number} has ${cells.length} cells, but the header has ${header.length}.`);
    }
  }
  return { header, rows: rows.slice(first + 1) };
}

// A cell of either format: a text, or a list.
function cellTexts(cell, where) {
  let texts = [cell].flat();
  if (typeof cell === "string" && /^\s*\[\s*(["'“”]|\]\s*$)/.test(cell)) {
    try {
      texts = JSON.parse(cell);
    } catch {
      throw new TableError(`${where} has ${cell}, which is not a list like ["one", "two"].`);
    }
  }
  if (texts.some((text) => text && typeof text === "object")) {
    throw new TableError(`${where} has an object or a nested list, where a text belongs.`);
  }
  return texts.map((text) => tidy(String(text ?? ""))).filter(Boolean);
}
