// Selecting words on a page, by dragging or with the arrows, to take them without typing.

let picked = null; // { index, words, from, to }
// A press that moves no further than this many pixels is a click.
const CLICK = 3;

const inUnits = (box) => box.map((side) => side * UNITS);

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
        return { text: piece, line, segment, box: [start, top, edge, bottom] };
      });
    }));
}

function pointOn(index, { clientX, clientY }) {
  const sheet = sheetAt(index).getBoundingClientRect();
  return inUnits([(clientX - sheet.left) / sheet.width, (clientY - sheet.top) / sheet.height]);
}

function nearestWord(words, [x, y]) {
  // Leaving the line counts for more than leaving the word.
  const gaps = words.map(({ box: [left, top, right, bottom] }) =>
    Math.max(left - x, x - right, 0) + 5 * Math.max(top - y, y - bottom, 0));
  const gap = gaps.reduce((least, each) => Math.min(least, each), Infinity);
  return { at: gaps.indexOf(gap), gap };
}

// In a table, a cell that wraps has other cells between its lines. They lie to one side of both ends.
function pickedWords() {
  const { words, from, to } = picked;
  const between = words.slice(Math.min(from, to), Math.max(from, to) + 1);
  const ends = [words[from].segment, words[to].segment];
  const [left, right] = [Math.min(ends[0][0], ends[1][0]), Math.max(ends[0][2], ends[1][2])];
  return groups.length ? between.filter(({ segment }) => segment[0] <= right && segment[2] >= left) : between;
}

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
  offer.hidden = true;
  offer.replaceChildren();
  redrawMarks();
}

function pickAt(index, words, from, to = from) {
  picked = { index, words, from, to };
  viewer.focus();
  offerPicked();
  redrawMarks();
  scrollToBox(index, words[to].box.map((side) => side / UNITS));
}

// From the value that the user was in, or else from the top of what is in sight.
function pickByKeyboard() {
  const [place] = session.target ? placesFor(session.target) : [];
  const { left, top } = viewer.getBoundingClientRect();
  const found = columns.length && pageWithWords(place ? place.page - 1 : pageInSight(), 1);
  if (!found) return;
  const [start, upper, , lower] = place ? inUnits(place.boxes[0]) : [];
  const point = place ? [start, (upper + lower) / 2] : pointOn(found.index, { clientX: left, clientY: top });
  pickAt(found.index, found.words, nearestWord(found.words, point).at);
}

function pageWithWords(start, by) {
  for (let index = start; sheetAt(index); index += by) {
    const words = pickableWords(pageAt(index));
    if (words.length) return { index, words };
  }
  return null;
}

// The word on the next line up or down that is nearest to this one, or -1.
function wordAcross(words, at, by) {
  const [left, top, , bottom] = words[at].box;
  const beyond = words.filter(({ box }) => (by > 0 ? box[1] + box[3] > 2 * bottom : box[1] + box[3] < 2 * top));
  return words.indexOf(beyond[nearestWord(beyond, [left, by > 0 ? bottom : top]).at]);
}

// A selection ends with its page, but a single word goes on to the next.
function movePicked(key, extending) {
  const { index, words, from, to } = picked;
  const by = key === "ArrowRight" || key === "ArrowDown" ? 1 : -1;
  const next = DOWNWARDS[key] ? wordAcross(words, to, by) : to + by;
  if (words[next]) return pickAt(index, words, extending ? from : next, next);
  const found = !extending && pageWithWords(index + by, by);
  if (found) pickAt(found.index, found.words, by > 0 ? 0 : found.words.length - 1);
}

// The cell whose box holds a point. One that is printed once for several rows gives the next of them.
function cellAt(index, [x, y]) {
  const holds = ([left, top, right, bottom]) => left <= x && x <= right && top <= y && y <= bottom;
  const under = spotsOn(index).filter(({ item, row }) => row && boxesOn(index, item).map(inUnits).some(holds));
  return under[under.findIndex(({ item }) => item === session.target?.item) + 1] ?? under[0];
}

let pressed = null; // the event that began a drag

viewer.addEventListener("pointerdown", (event) => {
  const sheet = event.target.closest(".sheet");
  const index = Number(sheet?.dataset.index);
  if (!columns.length || event.button || !pageData.has(index) || event.target.matches(".tag")) return;
  const words = pickableWords(pageData.get(index));
  const { at, gap } = nearestWord(words, pointOn(index, event));
  viewer.focus();
  dropPicked();
  if (gap > 200) return;
  [picked, pressed] = [{ index, words, from: at, to: at }, event];
  viewer.setPointerCapture(event.pointerId);
  drawMarks(index);
});

viewer.addEventListener("pointermove", (event) => {
  if (!picked || !viewer.hasPointerCapture(event.pointerId)) return;
  const { at } = nearestWord(picked.words, pointOn(picked.index, event));
  if (at === picked.to) return;
  picked.to = at;
  drawMarks(picked.index);
});

viewer.addEventListener("pointerup", (event) => {
  const clicked = pressed && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) <= CLICK;
  pressed = null;
  if (!picked) return;
  const spot = clicked && cellAt(picked.index, pointOn(picked.index, event));
  if (!spot) return offerPicked();
  const { scrollLeft, scrollTop } = viewer;
  dropPicked();
  focusCell(spot.group, spot.row, spot.cell);
  // A cell that goes on over the page may have been chosen by its later part.
  viewer.scrollTo(scrollLeft, scrollTop);
});
viewer.addEventListener("pointercancel", dropPicked);
