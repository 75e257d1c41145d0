// The keys. Those that act on a document or its labels do not repeat when they are held down.

function chooseByNumber(number) {
  if (sorting) chooseClass(number - 1);
  else if (picked) offer.querySelector(`[data-key="${number}"]`)?.click();
  else if (number <= columns.length) focusColumn(number - 1);
}

function editFirst() {
  const input = panel.querySelector("textarea, #other-class");
  if (input) input.focus();
  else if (groups.length) focusNumbered(groups[0]);
}

function leave() {
  if (!picked && document.activeElement === viewer) aimAt(null);
  dropPicked();
  viewer.focus();
}

function goOnFrom(input) {
  const inputs = inputsIn(panel);
  const next = inputs.includes(input) && inputs[inputs.indexOf(input) + 1];
  if (next) next.focus();
  else if (!(input.spot && nextCell(input.spot))) byId("accept").focus();
}

const repeating = (action) => Object.assign(action, { repeats: true });

const KEYS = {
  j: repeating(() => step(1)),
  k: repeating(() => step(-1)),
  a: accept,
  e: editFirst,
  r: () => nextToReview(groups),
  w: pickByKeyboard,
  g: () => byId("graph").click(),
  c: () => about.cuts && toggleCut(pageInSight(viewer.clientHeight / 2) + 1),
  "+": repeating(() => zoomBy(1.25)),
  "=": repeating(() => zoomBy(1.25)),
  "-": repeating(() => zoomBy(0.8)),
  "/": () => byId("search").select(),
  "?": () => byId("help").showModal(),
  ...OWN_KEYS,
};
const DOWNWARDS = { ArrowDown: 1, ArrowUp: -1 };

function actionInInput({ key, target, shiftKey, altKey }) {
  const { spot } = target;
  if (key === "Enter") {
    if (target.id === "search") return () => viewer.focus();
    if (spot && shiftKey) return () => (spot.row ? addRow(spot.group, spot.row) : addValue(spot.column));
    return picked && spot ? () => usePicked(spot.column) : () => goOnFrom(target);
  }
  if (spot && altKey && key === "Delete") return () => (spot.row ? removeRow(spot) : removeValue(spot));
  return spot?.row && DOWNWARDS[key] && !shiftKey && repeating(() => stepRow(spot, DOWNWARDS[key]));
}

function actionFor(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey) return key === "Enter" && KEYS.a;
  if (key === "Escape") return leave;
  if (target.matches("textarea, [type=text], [type=search]")) return actionInInput(event);
  const hasValues = session.current && !session.current.waiting && !session.current.record.error;
  if (event.altKey || (!hasValues && /^[1-9erw]$/i.test(key))) return null;
  if (byId("list").contains(target) && DOWNWARDS[key]) return repeating(() => step(DOWNWARDS[key]));
  if (picked && target === viewer) {
    if (key.startsWith("Arrow")) return repeating(() => movePicked(key, event.shiftKey));
    if (key === "Enter") return () => offer.querySelector(".meant")?.click();
  }
  return /^[1-9]$/.test(key) ? () => chooseByNumber(Number(key)) : KEYS[key.toLowerCase()];
}

// The key of the last action. Held on, it would be typed into the box that the action went to.
let spent = null;

addEventListener("keydown", (event) => {
  if (event.repeat && (event.key === "Enter" || event.key === spent)) return event.preventDefault();
  const action = !event.isComposing && !document.querySelector("dialog[open]") && actionFor(event);
  spent = action && !action.repeats ? event.key : null;
  if (!action) return;
  event.preventDefault();
  action();
});
