"use strict";
(() => {
  const data = JSON.parse(document.getElementById("data").textContent);
  const TYPES = {
    mental_model: "#7c4dff", maxim: "#e5484d", decision: "#f0932b", knowledge: "#2f7de1", pipeline: "#12a594",
    observation: "#c45ab3", world: "#8895a7", experience: "#a18a6b", slow: "#c9b400",
  };
  const STATES = { fresh: "#16924d", stale: "#d92d20", pending: "#b7791f" };
  const LISTED = 300; // More rows than this slow the list down and help nobody.
  const $ = (id) => document.getElementById(id);
  const byId = new Map(data.notes.map((note) => [note.id, note]));
  const order = Object.keys(TYPES);
  const notes = [...data.notes].sort((a, b) => order.indexOf(a.type) - order.indexOf(b.type));
  const facts = notes.filter((note) => ["world", "experience"].includes(note.type));
  const hidden = new Set(facts.length > 200 && facts.length < notes.length ? ["world", "experience"] : []);
  let selected = null;
  let near = new Set();
  let matches = new Set();

  // Strings become text nodes. The only HTML that is ever inserted is `note.html`, which was escaped when it was made.
  function el(tag, properties, ...children) {
    const node = Object.assign(document.createElement(tag), properties);
    node.append(...children.flat().filter(Boolean));
    return node;
  }
  const href = (id) => `#${encodeURIComponent(id)}`;
  const link = (id) => (byId.has(id) ? el("a", { href: href(id) }, id) : id);
  const dot = (type) => el("span", { className: "dot", style: `background:${TYPES[type]}` });
  const part = (title, tag, items) => (items.length ? [el("h3", {}, title), el(tag, {}, items)] : []);

  function body(html, note) {
    const node = el("div", { className: "body", innerHTML: html });
    for (const anchor of node.querySelectorAll("a")) {
      const target = anchor.getAttribute("href");
      const edge = data.edges.find((e) => e.source === note.id && target.includes(e.target.split("/").pop()));
      if (/^https?:/.test(target)) Object.assign(anchor, { target: "_blank", rel: "noreferrer" });
      else if (edge) anchor.href = href(edge.target);
      else anchor.removeAttribute("href");
    }
    return node;
  }

  function showNote(note) {
    if (!note) return $("note").replaceChildren(el("p", { className: "about" }, "Choose a note in the list or the graph."));
    const edges = data.edges.filter((edge) => edge.source === note.id || edge.target === note.id);
    near = new Set(edges.flatMap((edge) => [edge.source, edge.target]));
    const linked = (from, to) => edges.filter((edge) => edge[from] === note.id && !(from === "source" && note.citations))
      .map((edge) => el("li", {}, link(edge[to]), ` (${edge.kind})`));
    const about = [note.type.replace("_", " "), note.path, note.date, note.tags.join(", "), note.retired && "retired"];
    $("note").replaceChildren(...[
      el("h2", {}, note.title),
      el("p", { className: "about" }, dot(note.type), about.filter(Boolean).join(" · ")),
      note.state && [
        el("p", {}, el("em", {}, note.query)),
        el("div", { className: `state ${note.state}` }, el("strong", {}, note.state[0].toUpperCase() + note.state.slice(1)),
          note.engine && ` · written by ${note.engine}`,
          note.reasons.length && el("ul", {}, note.reasons.map((reason) => el("li", {}, reason.message)))),
      ],
      body(note.html, note),
      part("Citations", "ol", (note.citations || []).map((c) => el("li", { value: c.number }, link(c.id), ` “${c.quote}”`))),
      part("Links to", "ul", linked("source", "target")),
      part("Linked from", "ul", linked("target", "source")),
      part("History", "div", (note.history || []).map((version) => el("details", {},
        el("summary", {}, `Version ${version.version} · ${version.refreshed_at || "by hand"}${version.current ? " · current" : ""}`),
        body(version.content, note)))),
    ].flat().filter(Boolean));
    $("note").scrollTop = 0;
  }

  function showList() {
    const words = $("search").value.toLowerCase().split(/\s+/).filter(Boolean);
    const text = (note) => (note.text ??= [note.id, note.title, ...note.tags, note.html.replace(/<[^>]*>/g, "")].join(" ").toLowerCase());
    const titled = (note) => words.filter((word) => note.title.toLowerCase().includes(word)).length;
    const found = notes.filter((note) => (words.length ? words.every((word) => text(note).includes(word)) : !hidden.has(note.type)));
    found.sort((a, b) => titled(b) - titled(a));
    matches = new Set(found.map((note) => note.id));
    $("count").textContent = `${found.length} of ${notes.length} notes${found.length > LISTED ? `, first ${LISTED} listed` : ""}`;
    $("list").replaceChildren(...found.slice(0, LISTED).map((note) => el("li", {},
      el("a", { href: href(note.id), ariaCurrent: String(note === selected), className: note.retired ? "retired" : "" },
        dot(note.type), note.title, note.state && el("span", { className: note.state }, ` ${note.state}`)))));
    graph.nodeRelSize(graph.nodeRelSize()); // Setting anything asks for a redraw.
  }

  function showGraph() {
    const shown = (id) => !hidden.has(byId.get(id).type);
    graph.graphData({
      nodes: notes.filter((note) => shown(note.id)),
      links: data.edges.filter((edge) => shown(edge.source) && shown(edge.target)).map((edge) => ({ ...edge })),
    });
  }

  function drawNode(note, canvas, zoom) {
    const radius = (note.state ? 6 : ["world", "experience"].includes(note.type) ? 2.5 : 4) * Math.max(1, 0.7 / zoom);
    canvas.globalAlpha = !matches.has(note.id) ? 0.12 : note.retired ? 0.35 : 1;
    canvas.beginPath();
    canvas.arc(note.x, note.y, radius, 0, 2 * Math.PI);
    canvas.fillStyle = TYPES[note.type];
    canvas.fill();
    if (note.state || note === selected) {
      canvas.beginPath();
      canvas.arc(note.x, note.y, radius + 2.5, 0, 2 * Math.PI);
      Object.assign(canvas, { strokeStyle: STATES[note.state] || ink, lineWidth: 1.8 }).stroke();
    }
    canvas.globalAlpha = 1;
  }

  // Labels go on in order of importance, and one that would cover another is left off.
  function drawLabels(canvas, zoom) {
    const rank = (note) => (note === selected ? 0 : note.state ? 1 : near.has(note.id) ? 2 : 3);
    const corner = graph.screen2GraphCoords(0, 0);
    const visible = (n) => n.x > corner.x && n.y > corner.y && n.x < corner.x + graph.width() / zoom && n.y < corner.y + graph.height() / zoom;
    const wanted = graph.graphData().nodes.filter((n) => matches.has(n.id) && visible(n) && (rank(n) < 3 || (zoom > 0.9 && order.indexOf(n.type) < 5) || zoom > 3));
    const placed = [];
    Object.assign(canvas, { font: `${11 / zoom}px system-ui, sans-serif`, textAlign: "center", textBaseline: "top", fillStyle: ink });
    for (const note of wanted.sort((a, b) => rank(a) - rank(b)).slice(0, 200)) {
      const text = note.title.length > 28 ? `${note.title.slice(0, 27)}…` : note.title;
      const box = { x: note.x, y: note.y + (note.state ? 10 : 6), half: canvas.measureText(text).width / 2 };
      if (placed.some((other) => Math.abs(other.x - box.x) < other.half + box.half && Math.abs(other.y - box.y) < 13 / zoom)) continue;
      placed.push(box);
      canvas.fillText(text, box.x, box.y);
    }
  }

  function select() {
    selected = byId.get(decodeURIComponent(location.hash.slice(1))) || notes.find((note) => note.state === "stale") || notes[0];
    showNote(selected);
    showList();
  }

  const ink = getComputedStyle(document.body).color;
  const touches = (edge) => edge.source === selected || edge.target === selected;
  const inward = (alpha) => notes.forEach((note) => { note.vx -= note.x * alpha * 0.07; note.vy -= note.y * alpha * 0.05; });
  const graph = new ForceGraph($("graph"))
    .nodeLabel(() => "") // The library would read a label as HTML.
    .nodeRelSize(7).nodeCanvasObject(drawNode).onRenderFramePost(drawLabels)
    .linkColor((edge) => (touches(edge) ? "#7c4dffcc" : "#8895a755")).linkWidth((edge) => (touches(edge) ? 1.6 : 1))
    .linkDirectionalArrowLength(notes.length > 400 ? 0 : 3).linkDirectionalArrowRelPos(1)
    .d3Force("inward", inward).warmupTicks(notes.length > 400 ? 50 : 200).cooldownTicks(30)
    .onNodeHover((note) => { $("graph").title = note ? note.title : ""; })
    .onNodeClick((note) => { location.hash = href(note.id); });
  graph.d3Force("charge").strength(-70);
  let fitted = false;
  graph.onEngineTick(() => { if (!fitted) fitted = graph.zoomToFit(0, 70).zoom(Math.min(graph.zoom(), 3)); });
  const resize = () => graph.width($("graph").parentNode.clientWidth).height($("graph").parentNode.clientHeight);

  document.title = $("name").textContent = `Pensieve · ${data.name}${data.scope ? ` · ${data.scope}` : ""}`;
  $("types").append(...order.filter((type) => notes.some((note) => note.type === type)).map((type) => el("button", {
    ariaPressed: String(!hidden.has(type)),
    onclick() {
      if (!hidden.delete(type)) hidden.add(type);
      this.ariaPressed = String(!hidden.has(type));
      showGraph();
      showList();
    },
  }, dot(type), type.replace("_", " "))));
  $("search").addEventListener("input", showList);
  addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== $("search")) { event.preventDefault(); $("search").focus(); }
  });
  addEventListener("hashchange", select);
  addEventListener("resize", resize);
  resize();
  showGraph();
  select();
})();
