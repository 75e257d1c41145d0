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
  const page = JSON.parse(byId(`page-${doc.number}-${index}`).textContent);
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
    sorting ? regionMarks(page) : valueMarks(index),
    pickedMarks(index),
  ];
  sheetAt(index).querySelector(".marks").replaceChildren(...marks.flat());
}

function redrawMarks() {
  for (const index of pageData.keys()) drawMarks(index);
}

function valueMarks(index) {
  const focused = document.activeElement.item;
  return session.current.values.flatMap((items, column) =>
    items.filter((item) => item.text).flatMap((item) =>
      placesOf(item).filter((place) => place.page === index + 1).flatMap((place) =>
        place.boxes.map((box, line) => {
          const style = { "--colour": colourOf(column) };
          const mark = boxAt(box, 1, { class: "value", style }, line === 0 && tagOf(item, column));
          mark.classList.toggle("active", item === focused);
          mark.classList.toggle("altered", isAltered(item, column));
          return mark;
        }))));
}

function tagOf(item, column) {
  // Not a click: a change of focus draws the marks anew before the button comes up.
  const mousedown = (event) => {
    event.preventDefault();
    inputOf(item).focus();
  };
  return html("span", { class: "tag", title: fields[column].name, mousedown }, String(column + 1));
}

const isAltered = (item, column) =>
  Boolean(item.found) && item.text !== settleValue(fields[column], item.found);

function regionMarks(page) {
  return page.nodes.filter((node) => node[4] !== "page").map((node) =>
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

// Scroll to a value, unless it is in sight already.
function reveal(item) {
  const [place] = placesOf(item);
  if (!place) return;
  const [left, top, right, bottom] = place.boxes[0];
  const sheet = sheetAt(place.page - 1).getBoundingClientRect();
  const view = viewer.getBoundingClientRect();
  const x = sheet.left + ((left + right) / 2) * sheet.width - view.left;
  const y = sheet.top + ((top + bottom) / 2) * sheet.height - view.top;
  const shift = (at, size) => (at < 40 || at > size - 60 ? at - size / 2.5 : 0);
  viewer.scrollBy(shift(x, view.width), shift(y, view.height));
}

function zoomBy(factor) {
  const middle = (viewer.scrollTop + viewer.clientHeight / 2) / viewer.scrollHeight;
  zoom = Math.min(Math.max(zoom * factor, 0.4), 3);
  byId("pages").style.setProperty("--zoom", zoom);
  viewer.scrollTop = middle * viewer.scrollHeight - viewer.clientHeight / 2;
}
