// The pages of the open document. Only those near the screen hold a picture or a graph.

const UNITS = 10_000; // across a page, and down it
const viewer = byId("viewer");
const pageData = new Map(); // by page index, for the pages that are drawn
let zoom = 1;

const nearScreen = new IntersectionObserver(
  (changes) => {
    for (const { target, isIntersecting } of changes) {
      if (!target.isConnected) continue;
      const index = Number(target.dataset.index);
      if (isIntersecting) drawPage(index);
      else if (pageData.delete(index)) target.replaceChildren();
    }
  },
  { root: viewer, rootMargin: "100% 0px" },
);

const sheetAt = (index) => byId("pages").children[index];

// The index of the first that shows more than so many pixels.
function pageInSight(least = 60) {
  const { top } = viewer.getBoundingClientRect();
  return Math.max([...byId("pages").children].findIndex((sheet) => sheet.getBoundingClientRect().bottom > top + least), 0);
}

function showPages(doc) {
  nearScreen.disconnect();
  pageData.clear();
  const sheets = (doc.record.shapes ?? []).map((shape, index) =>
    html("div", { class: "sheet", "data-index": index, style: { "aspect-ratio": `1 / ${shape}` } }));
  byId("pages").replaceChildren(...sheets);
  viewer.scrollTo(0, 0);
  for (const sheet of sheets) nearScreen.observe(sheet);
}

function drawPage(index) {
  const doc = session.current;
  const page = pageAt(index);
  pageData.set(index, page);
  const title = `Page ${index + 1} of ${doc.record.pages}`;
  const note = page.picture ? "" : ` · ${page.note ?? "text only; --pictures adds its picture"}`;
  sheetAt(index).replaceChildren(
    page.picture
      ? html("img", { src: page.picture, alt: title, draggable: "false" })
      : typeset(page, doc.record.shapes[index]),
    html("div", { class: "marks" }),
    html("span", { class: "folio" }, title + note),
  );
  drawMarks(index);
}

function wordsOf([, top, , bottom, ...parts]) {
  const words = [];
  for (let at = 0; at < parts.length; at += 3) {
    words.push({ text: parts[at], box: [parts[at + 1], top, parts[at + 2], bottom] });
  }
  return words;
}

function typeset(page, shape) {
  const lines = page.segments.map((segment) => {
    const [left, top, right, bottom] = segment;
    const size = (bottom - top) * shape * 0.85;
    const place = { x: left, y: top * shape + size, "font-size": size, textLength: right - left };
    const text = wordsOf(segment).map((word) => word.text).join("");
    return svg("text", { ...place, lengthAdjust: "spacingAndGlyphs" }, text);
  });
  return svg("svg", { viewBox: `0 0 ${UNITS} ${UNITS * shape}`, class: "typeset" }, lines);
}

function boxAt([left, top, right, bottom], units, attributes, ...children) {
  const [x, y, width, height] = [left, top, right - left, bottom - top]
    .map((side) => `${(100 * side) / units}%`);
  const style = { left: x, top: y, width, height, ...attributes.style };
  return html("div", { ...attributes, style }, children);
}

function drawMarks(index) {
  const page = pageData.get(index);
  const marks = [
    byId("graph").checked ? [graphOf(page)] : [],
    about.cuts ? cutMarks(index) : sorting ? regionMarks(page) : valueMarks(index),
    pickedMarks(index),
  ];
  sheetAt(index).querySelector(".marks").replaceChildren(...marks.flat());
}

function redrawMarks() {
  for (const index of pageData.keys()) drawMarks(index);
}

const boxesOn = (index, item) => placesOf(item).filter(({ page }) => page === index + 1).flatMap(({ boxes }) => boxes);

// The values and cells that stand on a page. A removed row is there only while it is looked at.
function spotsOn(index) {
  const { values, rows } = session.current;
  const isHere = (item) => boxesOn(index, item).length > 0;
  const cells = [...rows].flatMap(([group, own]) => own
    .filter((row) => row.items.some(isHere) && (!row.removed || row === session.target?.row))
    .flatMap((row) => row.items.map((_, cell) => cellSpot(group, row, cell))));
  const spots = [...values.flatMap((items, column) => items.map((item) => ({ item, column }))), ...cells];
  return spots.filter(({ item }) => item.text && isHere(item));
}

function valueMarks(index) {
  const { target } = session;
  return spotsOn(index).flatMap(({ item, column, row }) => boxesOn(index, item).map((box, line) => {
    // Not a click: a change of focus draws the marks anew before the button comes up.
    const mousedown = (event) => {
      event.preventDefault();
      inputOf(item).focus();
    };
    const kinds = [
      row ? "value cell" : "value",
      item === target?.item && "active",
      row && row === target?.row && "in-row",
      row && needsReview(row) && "doubt",
      (row?.removed || isAltered(item, column)) && "altered",
    ];
    const attributes = { class: kinds.filter(Boolean).join(" "), style: { "--colour": colourOf(column) } };
    return boxAt(box, 1, attributes, !row && !line && tagOf(column, { title: fields[column].name, mousedown }));
  }));
}

function regionMarks(page) {
  return (page.nodes ?? []).filter((node) => node[4] !== "page").map((node) =>
    boxAt(node, UNITS, { class: `region ${node[4]}` }, node[4] !== "text" && html("span", {}, node[4])));
}

function graphOf(page) {
  const nodes = page.nodes ?? page.segments;
  const centres = nodes.map(([left, top, right, bottom, kind]) =>
    page.nodes && kind === "page" ? [400, 300] : [(left + right) / 2, (top + bottom) / 2]);
  let [edges, spokes] = ["", ""];
  for (let at = 0; at < page.edges.length; at += 2) {
    const [from, to] = [page.edges[at], page.edges[at + 1]];
    // An edge to another page runs off this one.
    const line = `M${centres[from] ?? [centres[to][0], 0]}L${centres[to] ?? [centres[from][0], UNITS]}`;
    if (page.nodes?.[from]?.[4] === "page") spokes += line;
    else edges += line;
  }
  return svg(
    "svg",
    { viewBox: `0 0 ${UNITS} ${UNITS}`, preserveAspectRatio: "none", class: "graph" },
    svg("path", { class: "spokes", d: spokes }),
    svg("path", { class: "edges", d: edges }),
    svg("path", { class: "nodes", d: centres.map((centre) => `M${centre}h0`).join("") }),
  );
}

// An empty cell is shown by its row, and a new row by the one above it.
function placesFor({ item, group, row }) {
  const rows = row ? [row, rowsOf(group)[rowsOf(group).indexOf(row) - 1]] : [];
  return [item, ...rows.flatMap((each) => each?.items ?? [])].flatMap(placesOf);
}

function reveal(spot) {
  const [place] = placesFor(spot);
  if (place) scrollToBox(place.page - 1, place.boxes[0]);
}

// Unless it is in sight already.
function scrollToBox(index, [left, top, right, bottom]) {
  const sheet = sheetAt(index).getBoundingClientRect();
  const view = viewer.getBoundingClientRect();
  const x = sheet.left + ((left + right) / 2) * sheet.width - view.left;
  const y = sheet.top + ((top + bottom) / 2) * sheet.height - view.top;
  const shift = (at, size) => (at < 24 || at > size - 30 ? at - size / 2.5 : 0);
  viewer.scrollBy(shift(x, view.width), shift(y, view.height));
}

function zoomBy(factor) {
  const middle = (viewer.scrollTop + viewer.clientHeight / 2) / viewer.scrollHeight;
  zoom = Math.min(Math.max(zoom * factor, 0.4), 3);
  byId("pages").style.setProperty("--zoom", zoom);
  viewer.scrollTop = middle * viewer.scrollHeight - viewer.clientHeight / 2;
}
