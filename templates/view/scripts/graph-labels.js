// The graph's labels: links that lie over the drawing, each clear of the dots and of the others.
// They let the pointer through, so that the drawing can be dragged and zoomed anywhere.

const LABEL = { font: "12px system-ui, sans-serif", height: 16, gap: 3, characters: 28, most: 150 };
const DOTS_AVOIDED = 600; // Among more dots than this there would be no room for any label.

const labelLayer = el("div.labels", { style: `font: ${LABEL.font}` });
const ruler = Object.assign(el("canvas").getContext("2d"), { font: LABEL.font });
const labelsById = new Map();
let placedLabels = [];

/** Labels go on in order of importance, and one that finds no room is left off. */
function placeLabels() {
  const dots = dotsInSight().sort((one, other) => labelRank(one.note) - labelRank(other.note));
  const frame = { width: graph.width(), height: graph.height() };
  const taken = dots.length > DOTS_AVOIDED ? [] : dots.map(boxAround);
  placedLabels = [];
  for (const spot of dots.slice(0, LABEL.most)) {
    const { link, width } = labelOf(spot.note);
    const choices = placesBeside(spot, width, frame).filter((box) => isWithin(box, frame));
    const isFree = (box) => !taken.some((other) => overlap(box, other));
    const box = choices.find(isFree) ?? (spot.note.id === graphFocus.id && choices[0]);
    if (!box) continue;
    link.style.translate = `${box.x}px ${box.y}px`;
    link.classList.toggle("focus", spot.note.id === graphFocus.id);
    link.classList.toggle("far", Boolean(graphFocus.id) && !graphFocus.near.has(spot.note.id));
    taken.push(box);
    placedLabels.push({ note: spot.note, link, box });
  }
  showOnly(new Set(placedLabels.map(({ link }) => link)));
}

/** A link that stays is not added again, which would take the keyboard's focus from it. */
function showOnly(links) {
  for (const link of [...labelLayer.children]) {
    if (!links.delete(link)) link.remove();
  }
  labelLayer.append(...links);
}

function labelRank(note) {
  if (note.id === graphFocus.id) return 0;
  if (graphFocus.near.has(note.id)) return 1;
  return 2 + Object.keys(TYPES).indexOf(note.type);
}

function labelOf(note) {
  if (!labelsById.has(note.id)) {
    const characters = [...note.title];
    const isLong = characters.length > LABEL.characters;
    const text = isLong ? `${characters.slice(0, LABEL.characters - 1).join("")}…` : note.title;
    const width = Math.ceil(ruler.measureText(text).width) + 2 * LABEL.gap;
    const style = `width: ${width}px; line-height: ${LABEL.height}px`;
    labelsById.set(note.id, { link: el("a", { href: addressOf(note.id), style }, text), width });
  }
  return labelsById.get(note.id);
}

/** Below the dot, above it, to its right and to its left. */
function placesBeside({ x, y, radius }, width, frame) {
  const { height } = LABEL;
  const away = radius + LABEL.gap;
  const centred = Math.max(0, Math.min(x - width / 2, frame.width - width));
  const corners = [
    [centred, y + away],
    [centred, y - away - height],
    [x + away, y - height / 2],
    [x - away - width, y - height / 2],
  ];
  return corners.map(([left, top]) => ({ x: left, y: top, width, height }));
}

function labelAt(point) {
  return placedLabels.find(({ box }) => isWithin({ ...point, width: 0, height: 0 }, box))?.note;
}

function boxAround({ x, y, radius }) {
  return { x: x - radius, y: y - radius, width: 2 * radius, height: 2 * radius };
}

function isWithin(box, { x = 0, y = 0, width, height }) {
  const fitsAcross = box.x >= x && box.x + box.width <= x + width;
  return fitsAcross && box.y >= y && box.y + box.height <= y + height;
}

function overlap(one, other) {
  const meet = (axis, size) =>
    one[axis] < other[axis] + other[size] + LABEL.gap - 1 &&
    other[axis] < one[axis] + one[size] + LABEL.gap - 1;
  return meet("x", "width") && meet("y", "height");
}
