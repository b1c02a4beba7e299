// The first screen: what needs attention, then where to start reading.

const ROWS_SHOWN = 8;

function overviewScreen() {
  const fresh = models.filter((note) => !attention.models.includes(note));
  return el(
    "article",
    el("header", heading(bank.name), el("p.about", bankSummary())),
    attentionCount === 0 && allIsWell(),
    section("Notes whose code changed", withFold(attention.notes.map(staleNote), ROWS_SHOWN)),
    section("Models to refresh", attention.models.map(staleModel)),
    section("Routes that are not served", withFold(attention.routes.map(deadRoute), ROWS_SHOWN)),
    section("Due for review", dueEntries()),
    section("Fresh models", fresh.map((note) => card(note, note.model.query)), "div.cards"),
    section("Recent notes", recentNotes().map(datedRow)),
    section("Browse", groupCards(), "div.cards"),
  );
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
    el("p.label", "Nothing needs attention"),
    el("p", "No note or model is stale, every route is served, and no entry is due for review."),
  );
}

const staleNote = (note) => codeNotice(note, noteLink(note.id));
const staleModel = (note) => modelState(note, el("strong", noteLink(note.id)));

function deadRoute(route) {
  const keywords = route.keywords.join(", ");
  return el("p", `${keywords} → `, noteLink(route.entry), badge(route.state.replace("_", " "), "stale"));
}

function dueEntries() {
  if (!attention.entries.length) return [];
  const advice = el(
    "p.quiet",
    ["Keep an entry with ", el("code", "pensieve note promote")],
    [", or drop it with ", el("code", "pensieve note retire"), "."],
  );
  return [...withFold(attention.entries.map(datedRow), ROWS_SHOWN), advice];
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
