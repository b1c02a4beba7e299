// The first screen: what `pensieve review` lists, then where to start reading.

const ROWS_SHOWN = 8;
const ITEMS_SHOWN = 20;

function overviewScreen() {
  const fresh = models.filter((note) => !itemsOf(note).length);
  const title = bank.review.length ? `${counted(bank.review.length, "item")} to review` : bank.name;
  return el(
    bank.review.length ? "article.wide.review" : "article",
    el("header", heading(title), el("p.about", bankSummary())),
    bank.review.length ? reviewList() : allIsWell(),
    section("Routes that are not served", withFold(unservedRoutes.map(deadRoute), ROWS_SHOWN)),
    section("Fresh models", fresh.map((note) => card(note, note.model.query)), "div.cards"),
    section("Recent notes", recentNotes().map(datedRow)),
    section("Browse", groupCards(), "div.cards"),
  );
}

function reviewList() {
  return withFold(bank.review.map((item) => reviewItem(item, itemTitle(item))), ITEMS_SHOWN);
}

function bankSummary() {
  const parts = [
    counted(bank.notes.length, "note"),
    counted(models.length, "model"),
    counted(bank.routes.length, "route"),
    bank.scope && `scope: ${bank.scope}`,
  ];
  return separated(parts, " · ").join("");
}

function allIsWell() {
  if (!bank.notes.length) {
    return el("p", "There are no notes yet. ", el("code", "pensieve note add"), " writes one.");
  }
  return el(
    "div.callout.tip",
    el("p.label", "Nothing to review"),
    el("p", "No note or model is stale, and nothing else is waiting for a reader."),
  );
}

function deadRoute(route) {
  const keywords = route.keywords.join(", ");
  const state = badge(route.state.replace("_", " "), "stale");
  return el("p", `${keywords} → `, noteLink(route.entry), state);
}

function recentNotes() {
  const dated = bank.notes.filter((note) => note.date && !note.retired && !note.sources.length);
  dated.sort((one, other) => other.date.localeCompare(one.date));
  return dated.slice(0, ROWS_SHOWN);
}

function datedRow(note) {
  return el("p.row", dot(note.type), noteLink(note.id), el("time.quiet", note.date));
}

function card(note, text, title = note.title) {
  return el("a.card", { href: addressOf(note.id) }, el("strong", title), el("span.quiet", text));
}

/** A way into each group of the sidebar. A lone folder of docs gives way to those within it. */
function groupCards() {
  const firstNote = (group) => group.notes[0] ?? firstNote([...group.groups.values()][0]);
  const top = [...tree.groups.values()];
  const groups = top.length > 2 ? top : top.flatMap((group) => [group, ...group.groups.values()]);
  return groups.map((group) => card(firstNote(group), counted(group.size, "note"), group.name));
}
