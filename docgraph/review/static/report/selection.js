// Dragging over words on a page, to give them to a field without typing.

let picked = null; // { index, words, from, to }

// Scripts without spaces are picked a character at a time.
function pickableWords(page) {
  return page.segments.flatMap((segment, line) =>
    wordsOf(segment).flatMap(({ text, box: [left, top, right, bottom] }) => {
      const pieces = text.match(/[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}] ?|[^\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]+/gu);
      const step = (right - left) / text.trim().length;
      let edge = left;
      return pieces.map((piece) => {
        const start = edge;
        edge += step * piece.trim().length;
        return { text: piece, line, box: [start, top, edge, bottom] };
      });
    }));
}

function nearestWord(words, index, event) {
  const sheet = sheetAt(index).getBoundingClientRect();
  const x = ((event.clientX - sheet.left) / sheet.width) * UNITS;
  const y = ((event.clientY - sheet.top) / sheet.height) * UNITS;
  // Leaving the line counts for more than leaving the word.
  const gaps = words.map(({ box: [left, top, right, bottom] }) =>
    Math.max(left - x, x - right, 0) + 5 * Math.max(top - y, y - bottom, 0));
  const gap = gaps.reduce((least, each) => Math.min(least, each), Infinity);
  return { at: gaps.indexOf(gap), gap };
}

const pickedWords = () =>
  picked.words.slice(Math.min(picked.from, picked.to), Math.max(picked.from, picked.to) + 1);

function pickedBoxes() {
  const lines = new Map();
  for (const { line, box } of pickedWords()) {
    lines.set(line, [lines.get(line)?.[0] ?? box[0], ...box.slice(1)]);
  }
  return [...lines.values()];
}

function pickedText() {
  const text = pickedWords().map((word) => word.text).join("");
  // A line break is no space in Chinese, and a comma after the last word is the sentence's.
  return tidy(text).replace(/(?<=\p{sc=Han}) (?=\p{sc=Han})|[,;:，；：]$/gu, "");
}

function pickedMarks(index) {
  return picked?.index === index ? pickedBoxes().map((box) => boxAt(box, UNITS, { class: "pick" })) : [];
}

function dropPicked() {
  picked = null;
  byId("picked").hidden = true;
  redrawMarks();
}

function offerPicked() {
  const buttons = fields.map((field, column) =>
    html("button", { style: { "--colour": colourOf(column) }, click: () => usePicked(column) },
      html("span", { class: "tag" }, String(column + 1)), field.name));
  byId("picked").replaceChildren(html("p", {}, html("q", {}, pickedText()), " is the"), ...buttons);
  byId("picked").hidden = false;
}

function usePicked(column) {
  const doc = session.current;
  const boxes = pickedBoxes().map((box) => box.map((side) => side / UNITS));
  // A name may end in a full stop, but after a date or a number it is the sentence's.
  const printed = fields[column].type === "text" ? pickedText() : pickedText().replace(/[.。]$/, "");
  const text = settle(fields[column], printed);
  const item = { text, places: [{ page: picked.index + 1, boxes }] };
  const kept = fields[column].repeats ? doc.values[column].filter((each) => each.text) : [];
  dropPicked();
  setValues(doc, column, [...kept, item]);
  inputOf(item).focus();
}

viewer.addEventListener("pointerdown", (event) => {
  const sheet = event.target.closest(".sheet");
  const index = Number(sheet?.dataset.index);
  if (sorting || event.button || !pageData.has(index) || event.target.matches(".tag")) return;
  const words = pickableWords(pageData.get(index));
  const { at, gap } = nearestWord(words, index, event);
  viewer.focus();
  dropPicked();
  if (gap > 200) return;
  picked = { index, words, from: at, to: at };
  viewer.setPointerCapture(event.pointerId);
  drawMarks(index);
});

viewer.addEventListener("pointermove", (event) => {
  if (!picked || !viewer.hasPointerCapture(event.pointerId)) return;
  picked.to = nearestWord(picked.words, picked.index, event).at;
  redrawMarks();
});

viewer.addEventListener("pointerup", () => picked && offerPicked());
viewer.addEventListener("pointercancel", dropPicked);
