// The screen of one note, and of one that is not there.

const LINKS_SHOWN = 8;

function noteScreen(note) {
  const { model } = note;
  return readingScreen(
    note.id,
    el("header", el("p.kind", noteKind(note)), heading(note.title), noteDetails(note)),
    note.retired && retiredNotice(note),
    itemsOf(note).filter((item) => !isModelItem(item)).map((item) => reviewItem(item, null)),
    note.guesses.length && guessesNotice(note),
    model && [el("p.question", model.query), modelState(note)],
    prose(note.html),
    section("Sources", note.sources.map(sourceRow), "ol.sources"),
    section("History", model?.versions.map(versionElement) ?? []),
    section("Links to", linkRows(note, "source", "target")),
    section("Linked from", linkRows(note, "target", "source")),
    pager(note),
  );
}

/** A column of text, with its list of contents beside it or under its title. */
function readingScreen(name, header, ...parts) {
  const article = el("article", header, parts);
  const contents = contentsOf(article, name);
  if (contents) header.after(contents);
  return article;
}

function noteKind(note) {
  const kind = note.folders?.length ? note.folders.join(" / ") : TYPES[note.type].name;
  return [dot(note.type), kind];
}

function noteDetails(note) {
  const inGraph = el("a", { href: addressOf("/graph", { note: note.id }) }, "Show in the graph");
  return el(
    "p.about",
    el("span", note.path),
    note.date && el("time", note.date),
    note.tags.map((tag) => badge(tag)),
    note.short_term && badge(note.due ? "due for review" : "short-term", "pending"),
    inGraph,
  );
}

function retiredNotice(note) {
  const successors = bank.edges
    .filter((edge) => edge.target === note.id && edge.kind === "supersedes")
    .map((edge) => quotedLink(edge.source));
  return el(
    "div.callout.warning",
    el("p.label", "Retired"),
    el("p", "Answers no longer draw on this note."),
    successors.length && el("p", "It is superseded by ", separated(successors, ", "), "."),
  );
}

/** Code that a doc names and that is gone. The doc may not mean that it exists. */
function guessesNotice(note) {
  const label = el("header", badge("Code may have changed", "pending"));
  return el("div.item.pending", label, note.guesses.map(codeChange));
}

function sourceRow({ number, id, quote }) {
  return el("li", { value: number }, noteLink(id, { quote }), el("span.quiet", ` “${quote}”`));
}

/** The notes at the far end of a note's edges, but for those that it lists as sources. */
function linkRows(note, near, far) {
  const listed = new Set(near === "source" ? note.sources.map((source) => source.id) : []);
  const kindsById = new Map(); // Two notes may be linked in several ways.
  for (const edge of bank.edges) {
    if (edge[near] !== note.id || listed.has(edge[far])) continue;
    kindsById.set(edge[far], [...(kindsById.get(edge[far]) ?? []), edge.kind]);
  }
  const rows = [...kindsById].map(([id, kinds]) => {
    const marks = kinds.filter((kind) => kind !== "related").map((kind) => kind.replace("-", " "));
    return el("p.row", dot(notesById.get(id).type), noteLink(id), marks.map((mark) => badge(mark)));
  });
  return withFold(rows, LINKS_SHOWN);
}

function pager(note) {
  const siblings = siblingsOf(note);
  const at = siblings.indexOf(note);
  const step = (other, rel, label) =>
    other && el("a", { href: addressOf(other.id), rel }, el("small", label), other.title);
  return el(
    "nav.pager",
    { ariaLabel: "Previous and next" },
    step(siblings[at - 1], "prev", "Previous"),
    step(siblings[at + 1], "next", "Next"),
  );
}

function notFoundScreen(name) {
  const where = bank.scope ? ` in the scope ${bank.scope}` : "";
  return el(
    "article",
    heading("Not found"),
    el("p", "There is no note ", el("code", name), `${where}.`),
    el("p", "It may have been renamed or removed, or its address may be cut off."),
    el("p", "Search for it, or go to the ", el("a", { href: "#/" }, "first screen"), "."),
  );
}
