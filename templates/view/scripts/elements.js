// Building blocks of every screen. A string always becomes text: `innerHTML` is only ever given
// HTML that Python wrote, where a note's text was escaped.

const find = (selector) => document.querySelector(selector);

/** `el("p.quiet", { title }, ...children)`. The properties are optional; falsy children drop. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  for (const child of children.flat(Infinity)) {
    if (child) node.append(child);
  }
  return node;
}

const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const separated = (items, mark) => items.filter(Boolean).flatMap((item) => [mark, item]).slice(1);

const dot = (type) => el("span.dot", { style: `background: ${TYPES[type].colour}` });
const badge = (text, tone) => el("span", { className: `badge ${tone ?? ""}` }, text);
const heading = (text) => el("h1", { tabIndex: -1 }, text);

/** A link that shows the note's title, or the bare id if the page lacks that note. */
function noteLink(id, place) {
  const note = notesById.get(id);
  return note ? el("a", { href: addressOf(id, place) }, note.title) : el("code", id);
}

/** A link to a note within a sentence. Its title may be a sentence too, so it is quoted. */
function quotedLink(id) {
  const link = noteLink(id);
  if (!notesById.has(id)) return link;
  link.textContent = link.textContent.replace(/(?<!\.)[.。]$/u, "");
  return ["“", link, "”"];
}

/** A message as text, with what stands in backticks as code. */
const withCode = (text) => text.split("`").map((part, at) => (at % 2 ? el("code", part) : part));

/** A record's number, for the start of a row. */
function numberOf(note) {
  const isInTitle = new RegExp(String.raw`^\D{0,6}0*${note.number}\b`).test(unnumberedTitle(note));
  return note.number !== null && !isInTitle && el("span.number", `${note.number} `);
}

/** A titled part of a screen, or nothing if it would be empty. */
function section(title, items, wrapper = "div") {
  if (!items.length) return null;
  const name = el("h2", title);
  name.dataset.anchor = `/${title.toLowerCase().replaceAll(" ", "-")}`;
  return el("section", name, el(wrapper, items));
}

/** The first few items, and the rest behind a fold. */
function withFold(items, shown, what = "") {
  if (items.length <= shown + 1) return items;
  const rest = items.slice(shown);
  const summary = el("summary", `${rest.length} more ${what}`.trim());
  return [...items.slice(0, shown), el("details.more", summary, rest)];
}
