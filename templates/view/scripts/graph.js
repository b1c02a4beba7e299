// The graph of notes and links, drawn by force-graph. It is laid out when it is first shown.

const MANY_NOTES = 400;
const MANY_FACTS = 200;
const ZOOM = { least: 0.8, most: 2.5, margin: 60 }; // For a note and its neighbours.
const REACH = 12; // How far from a dot a click may be, in pixels.

const graphFrame = el("div.graph", { role: "group", ariaLabel: "The notes and their links" });
const graphControls = el("div.types");
let hiddenTypes = typesHiddenAtFirst();
let graph = null;
let graphFocus = { id: null, near: new Set() };
let isAiming = false; // The view follows the layout, until that rests or the reader takes over.

const themeColour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
const graphScreen = () => el("article.wide", heading("Graph"));

function typesHiddenAtFirst() {
  const facts = bank.notes.filter(isFact);
  const drownTheRest = facts.length > MANY_FACTS && facts.length < bank.notes.length;
  return new Set(drownTheRest ? facts.map((fact) => fact.type) : []);
}

/**
 * Puts the one drawing and its buttons on a screen, with a note and its neighbours picked out.
 * Coming back to the same note keeps the zoom and the filters.
 */
function showGraph(screen, wanted, isNewVisit) {
  screen.append(graphControls, graphFrame);
  const id = notesById.has(wanted) ? wanted : null;
  const keepsView = graph && !isNewVisit && id === graphFocus.id;
  const revealsType = !keepsView && hiddenTypes.delete(notesById.get(id)?.type);
  setFocus(id);
  if (!graph) startGraph();
  else if (revealsType) fillGraph();
  sizeGraph();
  graph.resumeAnimation().nodeCanvasObject(drawNode); // Setting it anew asks for a redraw.
  if (!keepsView) aimGraph();
}

function setFocus(id) {
  const edges = bank.edges.filter((edge) => edge.source === id || edge.target === id);
  graphFocus = { id, near: new Set([id, ...edges.flatMap((edge) => [edge.source, edge.target])]) };
}

function startGraph() {
  graph = newGraph();
  graphFrame.append(labelLayer);
  const types = Object.keys(TYPES).filter((type) => bank.notes.some((note) => note.type === type));
  const reset = el("button.reset", { onclick: resetGraph }, "Reset");
  graphControls.append(...types.map(typeButton), reset);
  new ResizeObserver(sizeGraph).observe(graphFrame);
  for (const type of ["pointerdown", "wheel"]) {
    graphFrame.addEventListener(type, () => (isAiming = false), { capture: true, passive: true });
  }
  graphFrame.addEventListener("pointermove", (event) => {
    const note = noteUnder(event);
    graphFrame.title = note?.title ?? "";
    graphFrame.classList.toggle("over-note", Boolean(note));
  });
  graphFrame.querySelector("canvas").addEventListener("click", (event) => {
    const note = noteUnder(event);
    if (note) location.hash = addressOf(note.id);
  });
  fillGraph();
}

function typeButton(type) {
  const button = el("button", { value: type }, dot(type), TYPES[type].group);
  button.onclick = () => {
    if (!hiddenTypes.delete(type)) hiddenTypes.add(type);
    fillGraph();
    aimGraph();
  };
  return button;
}

function resetGraph() {
  history.replaceState(history.state, "", addressOf("/graph"));
  hiddenTypes = typesHiddenAtFirst();
  setFocus(null);
  fillGraph();
  aimGraph();
}

function hideGraph() {
  graph?.pauseAnimation();
}

function sizeGraph() {
  if (graphFrame.isConnected) graph.width(graphFrame.clientWidth).height(graphFrame.clientHeight);
}

/** Draws the types that are not hidden, and sets the buttons to match. */
function fillGraph() {
  for (const button of graphControls.querySelectorAll("[value]")) {
    button.ariaPressed = String(!hiddenTypes.has(button.value));
  }
  const isShown = (id) => !hiddenTypes.has(notesById.get(id).type);
  const nodes = bank.notes.filter((note) => isShown(note.id));
  const edges = bank.edges.filter((edge) => isShown(edge.source) && isShown(edge.target));
  graph.graphData({ nodes, links: edges.map((edge) => ({ ...edge })) }); // It rewrites its links.
}

function newGraph() {
  const isLarge = bank.notes.length > MANY_NOTES;
  const isInFocus = (edge) => [edge.source.id, edge.target.id].includes(graphFocus.id);
  const drawing = new ForceGraph(graphFrame)
    .nodeLabel(() => "") // The library would read a label as HTML.
    .nodeRelSize(7)
    .nodeCanvasObject(drawNode)
    .onRenderFramePost(placeLabels)
    .linkColor((edge) => (isInFocus(edge) ? "#7c4dffcc" : "#8895a755"))
    .linkDirectionalArrowLength(isLarge ? 0 : 3)
    .linkDirectionalArrowRelPos(1)
    .d3Force("inward", pullInward)
    .warmupTicks(isLarge ? 50 : 200)
    .cooldownTicks(30)
    .onEngineTick(() => isAiming && aimGraph())
    .onEngineStop(() => (isAiming = false));
  drawing.d3Force("charge").strength(-90);
  return drawing;
}

/** Keeps notes without links from drifting out of sight. */
function pullInward(alpha) {
  for (const note of bank.notes) {
    note.vx -= note.x * alpha * 0.05;
    note.vy -= note.y * alpha * 0.07;
  }
}

/** Centres the note in focus among its neighbours, or else fits all that is drawn. */
function aimGraph() {
  isAiming = true;
  const drawn = graph.graphData().nodes.filter((note) => Number.isFinite(note.x));
  const focus = drawn.find((note) => note.id === graphFocus.id);
  const wanted = focus ? drawn.filter((note) => graphFocus.near.has(note.id)) : drawn;
  if (!wanted.length) return;
  const [across, down] = ["x", "y"].map((axis) => {
    const places = wanted.map((note) => note[axis]).sort((one, other) => one - other);
    const middle = focus?.[axis] ?? (places[0] + places.at(-1)) / 2;
    return { middle, reach: Math.max(middle - places[0], places.at(-1) - middle, 1) };
  });
  const fitting = Math.min(
    (graph.width() / 2 - ZOOM.margin) / across.reach,
    (graph.height() / 2 - ZOOM.margin) / down.reach,
    ZOOM.most,
  );
  graph.centerAt(across.middle, down.middle).zoom(Math.max(fitting, focus ? ZOOM.least : 0.01));
}

/** The note whose label or dot is under the pointer. */
function noteUnder({ clientX, clientY }) {
  const frame = labelLayer.getBoundingClientRect();
  const point = { x: clientX - frame.left, y: clientY - frame.top };
  const labelled = labelAt(point);
  if (labelled) return labelled;
  const gap = ({ x, y, radius }) => Math.hypot(x - point.x, y - point.y) - radius;
  const near = dotsInSight().filter((one) => gap(one) < REACH);
  return near.sort((one, other) => gap(one) - gap(other))[0]?.note;
}

/** Each drawn note within the frame, with its place and size in pixels. */
function dotsInSight() {
  const zoom = graph.zoom();
  const origin = graph.graph2ScreenCoords(0, 0);
  const [width, height] = [graph.width(), graph.height()];
  const dots = graph.graphData().nodes.map((note) => ({
    note,
    x: origin.x + note.x * zoom,
    y: origin.y + note.y * zoom,
    radius: (radiusOf(note, zoom) + (hasRing(note) ? 3 : 0)) * zoom,
  }));
  return dots.filter(({ x, y }) => x > 0 && x < width && y > 0 && y < height);
}

const hasRing = (note) => note.model || note.id === graphFocus.id;

function radiusOf(note, zoom) {
  const size = note.model ? 6 : isFact(note) ? 2.5 : 4;
  return size * Math.max(1, 0.7 / zoom);
}

function drawNode(note, canvas, zoom) {
  const radius = radiusOf(note, zoom);
  const isFaint = note.retired || (graphFocus.id && !graphFocus.near.has(note.id));
  canvas.globalAlpha = isFaint ? 0.3 : 1;
  canvas.fillStyle = TYPES[note.type].colour;
  canvas.beginPath();
  canvas.arc(note.x, note.y, radius, 0, 2 * Math.PI);
  canvas.fill();
  if (hasRing(note)) {
    canvas.strokeStyle = themeColour(note.model?.state ?? "ink");
    canvas.lineWidth = 1.5;
    canvas.beginPath();
    canvas.arc(note.x, note.y, radius + 2.5, 0, 2 * Math.PI);
    canvas.stroke();
  }
  canvas.globalAlpha = 1;
}
