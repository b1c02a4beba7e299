// The items of `pensieve review`: each with its reason, its evidence, and the commands that settle it.

const ITEMS_SHOWN = 20;
const EVIDENCE_SHOWN = 4;
const DIFF_LINES_SHOWN = 16;
const COPIED_FOR = 1500; // In milliseconds.
const KINDS = {
  stale_note: { tone: "stale" },
  stale_model: { label: "Stale model", tone: "stale" },
  pending_model: { label: "Unwritten model", tone: "pending" },
  broken_citation: { label: "Broken citation", tone: "stale" },
  facts: { label: "Facts to judge", tone: "pending" },
  due: { label: "Due for review", tone: "pending" },
};

const isOfOneNote = (item) => item.kind !== "facts" && notesById.has(item.id);
const itemsById = new Map();
for (const item of bank.review.filter(isOfOneNote)) {
  itemsById.set(item.id, [...(itemsById.get(item.id) ?? []), item]);
}

const itemsOf = (note) => itemsById.get(note.id) ?? [];
const isModelItem = (item) => item.kind.endsWith("_model");
const itemTitle = (item) => isOfOneNote(item) && el("h2", noteLink(item.id));

function reviewScreen() {
  const items = bank.review.map((item) => reviewItem(item, itemTitle(item)));
  const allIsWell = el("p", "No note or model is stale, and nothing else is waiting for a reader.");
  return el(
    "article.wide.review",
    el("header", heading(reviewTitle())),
    items.length ? withFold(items, ITEMS_SHOWN) : allIsWell,
  );
}

function reviewTitle() {
  return `${bank.review.length ? counted(bank.review.length, "item") : "Nothing"} to review`;
}

function reviewItem(item, title) {
  const unknownKind = { label: capitalised(item.kind), tone: "pending" };
  const { label = item.label, tone } = KINDS[item.kind] ?? unknownKind;
  const card = el(`div.item.${tone}`, el("header", badge(label, tone), title), itemBody(item));
  Object.assign(card.dataset, { kind: item.kind, id: item.id });
  return card;
}

function itemBody(item) {
  return [withFold(explanationOf(item), EVIDENCE_SHOWN), commandsOf(item)];
}

function explanationOf(item) {
  if (item.kind === "stale_note") return item.evidence.map(codeChange);
  const reasons = isModelItem(item) ? notesById.get(item.id).model.reasons : [];
  if (!reasons.length) return [el("p", withCode(item.why)), ...item.evidence.map(quotation)];
  // A model's reasons come with the words that changed. A quote from code is shown with its diff.
  const inCode = item.evidence.filter((one) => one.citation);
  const others = reasons.filter(({ id }) => !inCode.some((one) => id === `code:${one.citation}`));
  return [...inCode.map(codeChange), ...others.map((one) => reasonElement(one, item.evidence))];
}

/** What a note says of some code, beside what became of that code. */
function codeChange(one) {
  const [before, ...after] = one.why.split(one.citation);
  const citation = after.length && [el("code", one.citation), after.join(one.citation)];
  return el(
    "div.doubt",
    el("p", "It ", before, citation, "."),
    el(
      "div.sides",
      el("div.said", prose(one.html), placeOf(one)),
      one.change && changeElement(one.change),
    ),
  );
}

function changeElement(innerHTML) {
  const change = el("div.change", { innerHTML });
  const diff = change.querySelector(".diff");
  diff?.replaceChildren(...withFold([...diff.children], DIFF_LINES_SHOWN, "lines"));
  return change;
}

function quotation(one) {
  return el("div.said", prose(one.html), placeOf(one, one.why));
}

/** The file and line of some evidence, as a link that opens the note at those words. */
function placeOf({ note, place, html }, remark) {
  const { content } = el("template", { innerHTML: html });
  const quote = content.textContent.trim().split(/\s+/).slice(0, 8).join(" ").slice(0, 80);
  const link = note ? el("a", { href: addressOf(note, { quote }) }, place) : place;
  return el("p.place", link, remark && ` ${remark}`);
}

function commandsOf({ kind, id, commands }) {
  if (commands.length) {
    const lead = el("span.quiet", commands.length > 1 ? "Run one of:" : "Run:");
    return el("div.commands", lead, el("ul", commands.map(commandRow)));
  }
  if (kind === "stale_model") return el("p.quiet", "Settle those notes first.");
  const path = notesById.get(id)?.path;
  return path && el("p.quiet", "To settle it, edit ", el("code", path), ".");
}

function commandRow(command) {
  const text = el("code", command);
  const button = el("button", { ariaLabel: `Copy ${command}` }, "Copy");
  button.onclick = async () => {
    getSelection().selectAllChildren(text); // If the browser refuses, Ctrl+C copies it.
    const copying = navigator.clipboard?.writeText(command) ?? Promise.reject();
    button.textContent = await copying.then(() => "Copied", () => "Selected");
    setTimeout(() => (button.textContent = "Copy"), COPIED_FOR);
  };
  return el("li", text, button);
}
