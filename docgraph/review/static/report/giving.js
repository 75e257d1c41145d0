// Giving the selected words to a field or a cell.

const offer = byId("picked");

function pickedItem(column) {
  const boxes = pickedBoxes().map((box) => box.map((side) => side / UNITS));
  // A name may end in a full stop, but after a date or a number it is the sentence's.
  const printed = columns[column].type === "text" ? pickedText() : pickedText().replace(/[.。]$/, "");
  return { text: settle(columns[column], printed), places: [{ page: picked.index + 1, boxes }] };
}

// Whether one of the item's boxes and one of the selection's pass this test.
function meetsPicked(item, test) {
  return boxesOn(picked.index, item).some((box) => pickedBoxes().some((other) => test(inUnits(box), other)));
}

const onOneLine = ([, top, , bottom], other) => top < (other[1] + other[3]) / 2 && (other[1] + other[3]) / 2 < bottom;
const overlap = (box, other) => onOneLine(box, other) && box[0] < other[2] && other[0] < box[2];

// The rows that the words may be for, the likeliest first. `null` is a new one.
function rowsOnOffer(group) {
  const last = session.target?.group === group && !session.target.row.removed ? [session.target.row] : [];
  const beside = rowsOf(group).filter((row) => !row.removed && row.items.some((item) => meetsPicked(item, onOneLine)));
  return [...new Set([...(session.target?.chosen ? last : []), ...beside, null, ...last])];
}

const giveButton = (column, ...label) =>
  html("button", { "data-key": column + 1, click: () => usePicked(column) }, tagOf(column), label);

function showOffer(question, ...choices) {
  offer.replaceChildren(html("p", {}, html("q", {}, pickedText()), question), ...choices.flat());
  offer.hidden = false;
}

function offerPicked() {
  const { target } = session;
  picked.rows = new Map();
  const cells = groups.map((group) => {
    const rows = rowsOnOffer(group);
    picked.rows.set(group, rows[0]);
    const change = (event) => picked.rows.set(group, rows[event.target.selectedIndex]);
    return html("div", {},
      html("select", { "aria-label": `Row of ${group.name}`, change },
        rows.map((row) => html("option", {}, `${group.name}, ${row ? nameOfRow(row) : "a new row"}`))),
      group.cells.map((cell) => giveButton(columns.indexOf(cell), cell.name)));
  });
  showOffer(" is the", fields.map((field, column) => giveButton(column, field.name)), cells);
  const meant = target?.chosen && offer.querySelector(`[data-key="${target.column + 1}"]`);
  if (meant) fill(meant, { class: "meant" }, [" ", html("kbd", {}, "Enter")]);
}

function usePicked(column) {
  const group = groups.find(({ cells }) => cells.includes(columns[column]));
  if (group) return giveToCell(group, picked.rows.get(group), column);
  const items = session.current.values[column];
  const held = items.filter((item) => item.text);
  const under = held.filter((item) => meetsPicked(item, overlap));
  if (session.target?.chosen && items.includes(session.target.item)) return giveToField(column, session.target.item);
  if (under.length === 1) return giveToField(column, under[0]);
  if (held.length <= (fields[column].repeats ? 0 : 1)) return giveToField(column, held[0]);
  // A guess would keep a wrong value, or lose a right one.
  const choices = [null, ...held].map((item, at) =>
    html("button", { "data-key": at + 1, click: () => giveToField(column, item) },
      html("kbd", {}, String(at + 1)), item ? [" In place of ", html("q", {}, item.text)] : " As one more"));
  showOffer(` goes to ${fields[column].name}`, choices);
  viewer.focus();
}

function giveToField(column, replaced) {
  const item = pickedItem(column);
  dropPicked();
  if (replaced) setValues(column, session.current.values[column].map((each) => (each === replaced ? item : each)), item);
  else addValue(column, item);
  aimAt({ item, column }, false);
  afterGiving();
}

function giveToCell(group, chosen, column) {
  const [item, cell, rows] = [pickedItem(column), group.cells.indexOf(columns[column]), rowsOf(group)];
  const row = chosen ?? emptyRow(group);
  // A page's number and a height on it, as one number.
  const depth = ([place]) => (place ? place.page + place.boxes[0][1] : NaN);
  const above = rows.findLastIndex((each) => depth(each.items.flatMap(placesOf)) <= depth(item.places));
  if (!chosen) rows.splice(above + 1, 0, row);
  row.items[cell] = item;
  dropPicked();
  rowsChanged(group, row, cell);
  aimAt(cellSpot(group, row, cell), false);
  afterGiving();
}
