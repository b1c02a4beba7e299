// The graph of notes and links, drawn by force-graph. It is laid out when it is first shown.

const MANY_NOTES = 400;
const MANY_FACTS = 200;
const LABEL = { size: 12, characters: 28, most: 200 };

const graphFrame = el("div.graph", { role: "img", ariaLabel: "The notes and their links" });
const hiddenTypes = new Set();
let graph = null;
let graphFocus = { id: null, near: new Set() };
let graphIsFitted = false;

const themeColour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

function graphScreen() {
  const facts = bank.notes.filter(isFact);
  if (!graph && facts.length > MANY_FACTS && facts.length < bank.notes.length) {
    facts.forEach((fact) => hiddenTypes.add(fact.type));
  }
  const types = Object.keys(TYPES).filter((type) => bank.notes.some((note) => note.type === type));
  return el("article.wide", heading("Graph"), el("div.types", types.map(typeButton)));
}

function typeButton(type) {
  const button = el("button", dot(type), TYPES[type].group);
  button.ariaPressed = String(!hiddenTypes.has(type));
  button.onclick = () => {
    if (!hiddenTypes.delete(type)) hiddenTypes.add(type);
    button.ariaPressed = String(!hiddenTypes.has(type));
    fillGraph();
  };
  return button;
}

/** Puts the one drawing on a graph screen, with a note and its neighbours picked out. */
function showGraph(screen, id) {
  screen.append(graphFrame);
  const edges = bank.edges.filter((edge) => edge.source === id || edge.target === id);
  graphFocus = { id, near: new Set([id, ...edges.flatMap((edge) => [edge.source, edge.target])]) };
  if (graph) {
    graph.resumeAnimation().nodeCanvasObject(drawNode); // Setting it anew asks for a redraw.
    return;
  }
  graph = newGraph();
  new ResizeObserver(sizeGraph).observe(graphFrame);
  sizeGraph();
  fillGraph();
}

function hideGraph() {
  graph?.pauseAnimation();
}

function sizeGraph() {
  if (graphFrame.isConnected) graph.width(graphFrame.clientWidth).height(graphFrame.clientHeight);
}

function fillGraph() {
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
    .onRenderFramePost(drawLabels)
    .linkColor((edge) => (isInFocus(edge) ? "#7c4dffcc" : "#8895a755"))
    .linkDirectionalArrowLength(isLarge ? 0 : 3)
    .linkDirectionalArrowRelPos(1)
    .d3Force("inward", pullInward)
    .warmupTicks(isLarge ? 50 : 200)
    .cooldownTicks(30)
    .onEngineTick(fitGraphOnce)
    .onNodeHover((note) => (graphFrame.title = note?.title ?? ""))
    .onNodeClick((note) => (location.hash = addressOf(note.id)));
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

function fitGraphOnce() {
  if (graphIsFitted) return;
  graphIsFitted = true;
  graph.zoomToFit(0, 60).zoom(Math.min(graph.zoom(), 3));
}

function drawNode(note, canvas, zoom) {
  const size = note.model ? 6 : isFact(note) ? 2.5 : 4;
  const radius = size * Math.max(1, 0.7 / zoom);
  const isFaint = note.retired || (graphFocus.id && !graphFocus.near.has(note.id));
  canvas.globalAlpha = isFaint ? 0.3 : 1;
  canvas.fillStyle = TYPES[note.type].colour;
  canvas.beginPath();
  canvas.arc(note.x, note.y, radius, 0, 2 * Math.PI);
  canvas.fill();
  if (note.model || note.id === graphFocus.id) {
    canvas.strokeStyle = themeColour(note.model?.state ?? "ink");
    canvas.lineWidth = 1.5;
    canvas.beginPath();
    canvas.arc(note.x, note.y, radius + 2.5, 0, 2 * Math.PI);
    canvas.stroke();
  }
  canvas.globalAlpha = 1;
}

/** Labels go on in order of importance, and one that would cover another is left off. */
function drawLabels(canvas, zoom) {
  canvas.font = `${LABEL.size / zoom}px system-ui, sans-serif`;
  canvas.textAlign = "center";
  canvas.textBaseline = "top";
  canvas.fillStyle = themeColour("ink");
  const placed = [];
  const overlap = (one, other) =>
    Math.abs(one.x - other.x) < (one.width + other.width) / 2 &&
    Math.abs(one.y - other.y) < (LABEL.size + 2) / zoom;
  for (const note of notesToLabel()) {
    const isLong = note.title.length > LABEL.characters;
    const text = isLong ? `${note.title.slice(0, LABEL.characters - 1)}…` : note.title;
    const y = note.y + (note.model ? 10 : 7);
    const box = { x: note.x, y, width: canvas.measureText(text).width };
    if (placed.some((other) => overlap(box, other))) continue;
    placed.push(box);
    canvas.fillText(text, box.x, box.y);
  }
}

function notesToLabel() {
  const from = graph.screen2GraphCoords(0, 0);
  const to = graph.screen2GraphCoords(graph.width(), graph.height());
  const isInSight = ({ x, y }) => x > from.x && x < to.x && y > from.y && y < to.y;
  const rank = (note) => {
    if (note.id === graphFocus.id) return 0;
    if (graphFocus.near.has(note.id)) return 1;
    return 2 + Object.keys(TYPES).indexOf(note.type);
  };
  const notes = graph.graphData().nodes.filter(isInSight);
  return notes.sort((one, other) => rank(one) - rank(other)).slice(0, LABEL.most);
}
