// The first screen: the contents, as an agent is given them, or the notes of one of their topics.

const TOPICS_SHOWN = 8;

function contentsScreen({ topic }) {
  const { lines, topics } = bank.contents;
  const ids = new Map(topics).get(topic);
  if (ids) return topicScreen(topic, ids);
  const names = [...new Set(lines.map((line) => line.section))];
  const rowsOf = (name) => lines.filter((line) => line.section === name).map(contentsRow);
  const about = ["What an agent is shown of this memory", bank.scope && `scope: ${bank.scope}`];
  return readingScreen(
    "/",
    el("header", heading(bank.name), el("p.about", separated(about, " · ").join(""))),
    bank.review.length && reviewNotice(),
    topics.length && section("Topics", topicLinks()),
    names.map((name) => section(capitalised(name), rowsOf(name), "ul.titles")),
    whatElse(),
  );
}

function reviewNotice() {
  const link = el("a", { href: addressOf("/review") }, reviewTitle());
  return el("div.callout.warning", el("p", link));
}

/** A line that says more than its note's title links only that. */
function contentsRow({ text, id, mark }) {
  const { title } = notesById.get(id);
  const link = (words) => el("a", { href: addressOf(id) }, withCode(words));
  let parts = link(text);
  if (text.startsWith(`${title}: `)) parts = [link(title), withCode(text.slice(title.length))];
  else if (text.endsWith(` ${title}`)) parts = [withCode(text.slice(0, -title.length)), link(title)];
  const isInDoubt = stateOf(notesById.get(id)) === "stale";
  return el("li", parts, mark && badge(mark, isInDoubt ? "stale" : "pending"));
}

function topicLinks() {
  const { unlisted, topics } = bank.contents;
  const link = ([name, ids]) =>
    el("a", { href: addressOf("/", { topic: name }) }, name, el("small", String(ids.length)));
  return [
    el("p.quiet", `${counted(unlisted, "more title")} did not fit. A topic lists all of its own.`),
    el("div.topics", withFold(topics.map(link), TOPICS_SHOWN, "topics")),
  ];
}

function topicScreen(name, ids) {
  const row = (id) => el("li", noteLink(id), stateBadge(notesById.get(id)));
  const back = el("a", { href: addressOf("/") }, "Contents");
  const header = el("header", el("p.kind", back), heading(name));
  return el("article", header, el("ul.titles", ids.map(row)));
}

/** A word on the facts, which have no titles, or else on how to fill an empty bank. */
function whatElse() {
  const facts = bank.notes.filter((note) => isFact(note) && !note.retired).length;
  if (facts) return el("p.quiet", `Not listed, but searched: ${counted(facts, "dated fact")}.`);
  if (bank.contents.lines.length) return null;
  return el("p", "There are no notes yet. ", el("code", "pensieve note add"), " writes one.");
}
