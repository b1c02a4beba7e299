// A mental model's state and history.

const PASSAGES_SHOWN = 2;

const dayOf = (moment) => moment?.slice(0, 10);
const changedLines = (lines) => el("ul.changes", lines.map((innerHTML) => el("li", { innerHTML })));

/** Whether a model can be trusted, why not, and the commands that mend it. */
function modelState(note) {
  const { model } = note;
  const written = separated([model.engine, dayOf(model.refreshed_at)], ", ");
  const remark = written.length ? ["Written by ", written] : "Not written yet";
  return el(
    "div",
    { className: `item ${model.state}` },
    el("header", badge(capitalised(model.state), model.state), el("span.quiet", remark)),
    itemsOf(note).filter(isModelItem).map(itemBody),
  );
}

/** A reason, with the cited words that changed, or else the passages that are new in its note. */
function reasonElement({ id, message, caption, lines }, evidence) {
  const namesNote = notesById.has(id) && message.startsWith(id);
  const sentence = namesNote ? [quotedLink(id), message.slice(id.length)] : asSentence(message);
  const passages = evidence.filter((one) => one.note === id);
  const details = lines.length
    ? [el("p.quiet", `${caption}:`), changedLines(lines)]
    : withFold(passages.map(quotation), PASSAGES_SHOWN, "passages");
  return el("div.reason", el("p", sentence, "."), details);
}

/** A message starts with a capital, unless it starts with an id. */
const asSentence = (message) => (/^(its?|a) /.test(message) ? capitalised(message) : message);

function versionElement(version, at) {
  const name = version.number === null ? "Edited by hand" : `Version ${version.number}`;
  const about = separated([version.engine, dayOf(version.refreshed_at)], ", ");
  return el(
    "details.version",
    { open: at === 0 && version.changes !== null },
    el("summary", name, version.current && badge("current"), el("span.quiet", about)),
    versionChanges(version),
    version.html && el("details.more", el("summary", "Its whole text"), prose(version.html)),
  );
}

function versionChanges({ changes }) {
  if (changes === null) return el("p.quiet", "There is no earlier version to compare it with.");
  if (!changes.length) return el("p.quiet", "It says the same as the version before.");
  return changedLines(changes);
}
