// A JSON Lines file to tables like those of `readCsv`: the fields', and one for each group.

// Numbers keep their digits, as they do for `fit`, and NaN is what pandas writes for nothing.
function parseLine(line, number) {
  const quoted = line.replace(/"(?:[^"\\]|\\.)*"|-?\d[\d.eE+-]*|NaN/g, (token) =>
    (token.startsWith('"') ? token : token === "NaN" ? "null" : `"${token}"`));
  try {
    const record = JSON.parse(quoted);
    if (isObject(record)) return record;
  } catch {
    // The same message serves both.
  }
  throw new TableError(`Line ${number} is no JSON object.`);
}

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

// `records` are { number, entries }. A key that only some have is empty in the others. The fields'
// table has the group null.
function tableOf(records, group) {
  const names = new Map(records.flatMap(({ entries }) => entries.map(([name]) => [columnKey(name), name])));
  const rows = records.map(({ number, entries }) => {
    const byKey = new Map(entries.map(([name, value]) => [columnKey(name), value]));
    return { number, cells: [...names.keys()].map((key) => byKey.get(key) ?? "") };
  });
  return { header: [...names.values()], rows, group };
}

function readJsonLines(text) {
  const records = text.split("\n").flatMap((line, at) =>
    (line.trim() ? [{ number: at + 1, entries: Object.entries(parseLine(line, at + 1)) }] : []));
  const groupOf = ([name]) => groups.find((group) => columnKey(group.name) === columnKey(name));
  const listedRows = (group) => records.flatMap(({ number, entries }) => {
    const file = entries.filter(([name]) => isFileColumn(name));
    const rows = entries.find((each) => groupOf(each) === group)?.[1];
    if (rows == null || rows === "?") return [];
    if (!Array.isArray(rows) || !rows.every(isObject)) {
      throw new TableError(`Line ${number} has ${group.name}, but not as a list of objects.`);
    }
    return (rows.length ? rows : [{}]).map((row) => ({ number, entries: [...file, ...Object.entries(row)] }));
  });
  const withoutRows = ({ number, entries }) => ({ number, entries: entries.filter((each) => !groupOf(each)) });
  const main = tableOf(records.map(withoutRows), null);
  if (!main.header.some(isFileColumn)) throw new TableError("Its lines have no key named file.");
  return [main, ...groups.map((group) => tableOf(listedRows(group), group)).filter(({ rows }) => rows.length)];
}
