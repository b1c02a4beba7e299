// The routing table, and the slow notes.

function routesScreen() {
  const explanation = el(
    "p.quiet",
    ["A route sends a question with its keywords straight to an entry. "],
    ["A slow note holds what is known of a question that has no answer yet."],
  );
  const slowNotes = notesOfType("slow");
  return el(
    "article",
    el("header", heading("Routes"), explanation),
    bank.routes.length ? routeTable() : noRoutes(),
    section("Slow notes", slowNotes.map(slowNote)),
  );
}

function noRoutes() {
  return el("p", "There are no routes yet. ", el("code", "pensieve route add"), " writes one.");
}

function routeTable() {
  const titles = ["Keywords", "Entry", "One-liner"].map((title) => el("th", title));
  const unservedFirst = [...bank.routes].sort((one, other) => one.served - other.served);
  const rows = unservedFirst.map(routeRow);
  return el("table.routes", el("thead", el("tr", titles)), el("tbody", rows));
}

function routeRow(route) {
  const marks = el(
    "div",
    !route.served && badge(`not served: ${route.state.replace("_", " ")}`, "stale"),
    route.slow && badge("slow", "pending"),
    badge(route.learned ? "learned" : "by hand"),
  );
  const others = separated(route.also.map((id) => noteLink(id)), ", ");
  return el(
    "tr",
    el("td", el("strong", route.keywords.join(", ")), marks),
    el("td", noteLink(route.entry), others.length && el("div.quiet", "also ", others)),
    keepDatesWhole(el("td", { innerHTML: route.html })),
  );
}

function slowNote(note) {
  return el("div.slow-note", el("h3", noteLink(note.id)), prose(note.html));
}
