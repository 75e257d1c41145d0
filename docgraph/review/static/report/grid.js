// Each group's rows, as a grid below the pages. Only the blocks of rows near the screen are drawn.

const BLOCK = 20; // rows
const LINE_HEIGHT = 29; // pixels, for a block that was never drawn
// Undoing more than these at one click needs a second.
const FEW_CHANGES = 3;
const grids = byId("grids");

const gridOf = (group) => byId(`group-${groups.indexOf(group)}`);
const rowsOf = (group) => session.current.rows.get(group) ?? [];
const blocksOf = (group) => [...gridOf(group).querySelectorAll(".block")];
const cellSpot = (group, row, cell) =>
  ({ group, row, cell, item: row.items[cell], column: columns.indexOf(group.cells[cell]) });
const nameOfRow = (row) => (row.number ? `row ${row.number}` : "added row");
const needsReview = (row) => Boolean(row.found?.review) && !changeOf(row);

const nearGrid = new IntersectionObserver(
  (changes) => {
    for (const { target: block, isIntersecting } of changes) {
      if (!block.isConnected || isIntersecting === block.hasChildNodes()) continue;
      if (isIntersecting) {
        drawBlock(block);
      } else if (!block.contains(document.activeElement)) {
        block.style.height = `${block.offsetHeight}px`;
        block.replaceChildren();
      }
    }
  },
  { root: grids, rootMargin: "100% 0px" },
);

function showGrids(doc) {
  nearGrid.disconnect();
  grids.hidden = !doc.rows.size;
  grids.replaceChildren(...[...doc.rows.keys()].map((group) => groupSection(doc, group)));
  for (const group of doc.rows.keys()) layOut(group);
  grids.scrollTo(0, 0);
}

function groupSection(doc, group) {
  const widths = group.cells.map((cell) => (cell.type === "text" ? "minmax(130px, 3fr)" : "minmax(92px, 1fr)"));
  const heads = group.cells.map((cell) =>
    html("span", { role: "columnheader", class: cell.type, title: `${cell.name} (${cell.type})` },
      tagOf(columns.indexOf(cell)), html("span", {}, cell.name)));
  const attributes = { id: `group-${groups.indexOf(group)}`, class: "group", style: { "--cells": widths.join(" ") } };
  return html("section", { ...attributes, role: "table", "aria-label": group.name },
    html("div", { class: "top" },
      html("div", { class: "heading" },
        html("h3", {}, group.name),
        html("span", { class: "tally muted" }),
        reasonBadges(doc, group),
        linkButton("", null, () => nextToReview([group]), { class: "link to-review" }),
        html("span", { class: "space" }),
        linkButton("Undo", `Undo: ${group.name}`, () => undoGroup(group), { class: "link undo" }),
        linkButton("Add", `Add: ${group.name}`, () => addRow(group), { class: "link add" })),
      html("div", { class: "line", role: "row" }, html("span", { role: "columnheader" }), heads)));
}

// After rows came or went.
function layOut(group) {
  const blocks = blocksOf(group);
  for (let start = 0; start < rowsOf(group).length; start += BLOCK) {
    const size = Math.min(BLOCK, rowsOf(group).length - start);
    const block = blocks.shift() ?? gridOf(group).appendChild(html("div", { class: "block", role: "rowgroup" }));
    if (block.size !== size) block.style.height = `${size * LINE_HEIGHT}px`;
    Object.assign(block, { group, start, size });
    if (block.hasChildNodes() || !start) drawBlock(block);
    nearGrid.observe(block);
  }
  for (const block of blocks) block.remove();
  showTally(group);
}

function drawBlock(block) {
  const { group, start, size } = block;
  block.replaceChildren(...rowsOf(group).slice(start, start + size).map((row) => lineOf(group, row)));
  block.style.height = "";
}

function showTally(group) {
  const rows = rowsOf(group);
  const { edited, added, removed } = Object.groupBy(rows, changeOf);
  const changes = Object.entries({ edited, added, removed }).filter(([, each]) => each);
  const [kept, doubted] = [isKept, needsReview].map((test) => rows.filter(test).length);
  const absent = session.current.record.absent[group.name];
  gridOf(group).classList.toggle("changed", changes.length > 0);
  gridOf(group).querySelector(".tally").textContent = [
    kept === 1 ? "1 row" : `${kept || "no"} rows`,
    !rows.length && absent !== undefined && percent(absent),
    ...changes.map(([change, each]) => `${each.length} ${change}`),
  ].filter(Boolean).join(" · ");
  Object.assign(gridOf(group).querySelector(".to-review"), { hidden: !doubted, textContent: `${doubted} to review` });
}

function lineOf(group, row) {
  const spots = row.items.map((_, cell) => cellSpot(group, row, cell));
  const name = `${group.name}, ${nameOfRow(row)}`;
  const [line, verdict, remark] = [html("div", { role: "row" }), html("span"), html("p", { class: "remark error" })];
  const showState = () => {
    const change = changeOf(row);
    line.className = `line ${row.removed ? "removed" : needsReview(row) ? "doubt" : ""}`;
    verdict.className = `verdict ${needsReview(row) ? "doubt" : ""}`;
    verdict.replaceChildren(row.removed || (row.found && change)
      ? linkButton("Undo", `Undo: ${name}`, () => undoRow(group, row))
      : row.found ? percent(row.found.confidence) : "new");
    for (const [cell, { item }] of spots.entries()) {
      const yours = item.text !== (row.first?.[cell] ?? "");
      const printed = row.found?.cells[group.cells[cell].name]?.text;
      editors[cell].classList.toggle("yours", yours);
      editors[cell].classList.toggle("doubted", !yours && Boolean(item.found?.review));
      editors[cell].title = printed ? `${yours ? "The model read" : "Printed as"} ${printed}` : "";
    }
    remark.textContent = row.removed ? "" : spots.map(remarkOn).filter(Boolean).join(" ");
  };
  const editors = spots.map((spot) => {
    const cell = group.cells[spot.cell];
    const attributes = { class: cell.type, readonly: row.removed, "aria-label": `${cell.name}, ${nameOfRow(row)}` };
    return fill(editorOf(spot, attributes, () => {
      showState();
      showTally(group);
      changed(session.current, partOf(group));
    }), { role: "cell" }, []);
  });
  showState();
  // Both have keys, so Tab passes over them.
  const button = (label, action, click) =>
    linkButton(label, `${action} ${name}`, click, { class: "link remove", title: action, tabindex: -1 });
  return fill(line, {}, [
    html("span", { class: "number muted", role: "rowheader" }, String(row.number ?? "")),
    editors,
    verdict,
    button("+", "Add below", () => addRow(group, row)),
    button("×", "Remove", () => removeRow(spots[0])),
    remark,
  ]);
}

// With no row, it goes to the group's Add.
function focusCell(group, row, cell = 0) {
  if (!row) return gridOf(group)?.querySelector(".add").focus();
  const block = blocksOf(group)[Math.floor(rowsOf(group).indexOf(row) / BLOCK)];
  if (!block.hasChildNodes()) drawBlock(block);
  const input = inputOf(row.items[cell]);
  input.focus({ preventScroll: true });
  input.closest(".line").scrollIntoView({ block: "nearest" });
  input.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function focusRow(group, row) {
  focusCell(group, row, Math.max(row?.items.findIndex((item) => item.found?.review) ?? 0, 0));
}

const focusNumbered = (group, number = 1) => focusRow(group, rowsOf(group).find((row) => row.number === number));

// Round and round. If none needs review, the first row.
function nextToReview(among) {
  const all = among.flatMap((group) => rowsOf(group).map((row) => ({ group, row })));
  const here = all.findIndex(({ row }) => row === session.target?.row);
  const next = [...all.slice(here + 1), ...all].find(({ row }) => needsReview(row)) ?? all[0];
  if (among.length) focusRow(next?.group ?? among[0], next?.row);
}

function stepRow({ group, row, cell }, by) {
  const next = rowsOf(group)[rowsOf(group).indexOf(row) + by];
  if (next) focusCell(group, next, cell);
}

// The cell after this spot, or after the fields. Returns whether there was one.
function nextCell({ group, row, cell }) {
  if (row && cell + 1 < row.items.length) {
    focusCell(group, row, cell + 1);
    return true;
  }
  for (const each of groups.slice(Math.max(groups.indexOf(group), 0))) {
    const next = rowsOf(each).slice(rowsOf(each).indexOf(row) + 1).find((later) => !later.removed);
    if (next) focusCell(each, next);
    if (next) return true;
  }
  return false;
}

function rowsChanged(group, focused, cell) {
  layOut(group);
  aimAt(null);
  changed(session.current, partOf(group));
  focusCell(group, focused, cell);
}

function addRow(group, after = rowsOf(group).at(-1)) {
  const row = emptyRow(group);
  rowsOf(group).splice(rowsOf(group).indexOf(after) + 1, 0, row);
  rowsChanged(group, row);
}

// Or bring it back.
function removeRow({ group, row, cell }) {
  const [rows, at] = [rowsOf(group), rowsOf(group).indexOf(row)];
  if (row.found || row.items.some((item) => item.text)) row.removed = !row.removed;
  else rows.splice(at, 1);
  rowsChanged(group, rows[at] ?? rows[at - 1], cell);
}

function undoRow(group, row) {
  if (!row.removed) Object.assign(row, predictedRow(group, session.current.first.get(group)[row.number - 1]));
  row.removed = false;
  rowsChanged(group, row);
}

async function undoGroup(group) {
  const count = rowsOf(group).filter(changeOf).length;
  const question = `${count} rows of ${group.name} differ from the model's. Go back to the model's?`;
  if (count > FEW_CHANGES && (await ask(question, ["Undo all"]).catch(() => null)) === null) return;
  undo(session.current, partOf(group));
  rowsChanged(group, rowsOf(group)[0]);
}
