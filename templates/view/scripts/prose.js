// A note's text: its tabs and tables, its list of contents, and going to a place in it.

const SHORT_CELL = 20; // In characters.
const HYPHENATED = /(?<![\w-])(?=[\w-]{3,24}(?![\w-]))\w*-[\w-]+/g;

function prose(html) {
  const body = el("div.prose", { innerHTML: html });
  for (const table of body.querySelectorAll("table")) {
    const frame = el("div.table");
    table.replaceWith(frame);
    frame.append(table);
    table.querySelectorAll("th, td").forEach(keepDatesWhole);
  }
  for (const block of body.querySelectorAll(".code-group > .code")) {
    block.classList.add("tab");
  }
  for (const first of body.querySelectorAll(".tab:not(.tab + .tab)")) {
    makeTabs(first);
  }
  return body;
}

/** A narrow column would break a date, or a name such as `eu-west-1`, at a hyphen or a space. */
function keepDatesWhole(cell) {
  const text = cell.textContent.trim();
  if (text.length <= SHORT_CELL && /\d/.test(text)) cell.classList.add("whole");
  else wrapMatches(cell, (all) => all.matchAll(HYPHENATED), "span.whole");
  return cell;
}

/** Turns a run of `.tab` blocks into buttons that show one of them at a time. */
function makeTabs(first) {
  const panels = [];
  for (let panel = first; panel?.matches(".tab"); panel = panel.nextElementSibling) {
    panels.push(panel);
  }
  const buttons = panels.map((panel, at) => {
    const label = panel.querySelector(":scope > .label");
    label?.remove();
    panel.addEventListener("reveal", () => choose(at));
    return el("button", { onclick: () => choose(at) }, label?.textContent ?? `Tab ${at + 1}`);
  });
  function choose(chosen) {
    panels.forEach((panel, at) => {
      panel.hidden = at !== chosen;
      buttons[at].ariaPressed = String(at === chosen);
    });
  }
  first.before(el("div.tabs", buttons));
  choose(0);
}

/** Links to the two highest levels of a screen's headings, or nothing if it has too few. */
function contentsOf(article, name) {
  const all = [...article.querySelectorAll(HEADINGS)].filter((node) => !node.closest("details"));
  const levels = [...new Set(all.map((node) => node.tagName))].sort().slice(0, 2);
  const headings = all.filter((node) => levels.includes(node.tagName));
  if (headings.length < 3) return null;
  const links = headings.map((node) => {
    const href = addressOf(name, { at: node.dataset.anchor });
    const link = el("a", { href, heading: node }, node.textContent);
    link.classList.toggle("inner", node.tagName !== levels[0] && !node.matches("section > h2"));
    return link;
  });
  const open = matchMedia("(min-width: 1200px)").matches;
  const list = el("nav", { ariaLabel: "On this page" }, links);
  return el("details.contents", { open }, el("summary", "On this page"), list);
}

/** Shows in the list of contents which section is being read. */
function followReading() {
  const links = [...document.querySelectorAll(".contents a")];
  const reached = links.findLast((link) => link.heading.getBoundingClientRect().top < 120);
  for (const link of links) link.classList.toggle("reading", link === reached);
}

/** Sites spell a heading's anchor in their own ways, which agree in letters and digits. */
function findAnchor(screen, name) {
  const bare = (text) => folded(text).replace(/[^\p{L}\p{N}]/gu, "");
  const nodes = [...screen.querySelectorAll("[data-anchor]")];
  return (
    nodes.find((node) => node.dataset.anchor === name) ??
    nodes.find((node) => bare(node.dataset.anchor) === bare(name)) ??
    nodes.find((node) => bare(node.textContent) === bare(name))
  );
}

/** Marks what an address asks for, and gives the section and the first match within it. */
function findPlace(screen, { at, q, quote }) {
  const body = screen.querySelector("article > .prose");
  if (body && q) markQuery(body, parseQuery(q));
  if (body && quote?.trim()) {
    const words = quote.trim().split(/\s+/).map(escapedForPattern);
    markMatches(body, (text) => text.matchAll(new RegExp(words.join("\\s+"), "giu")));
  }
  const anchor = at ? findAnchor(screen, at) : null;
  const matches = [...screen.querySelectorAll("mark.match")].filter(isAfter(anchor));
  // A search found one section, perhaps by its heading alone. A later section's match is not it.
  const next = q && body && [...body.querySelectorAll(`:scope > ${HEADINGS}`)].find(isAfter(anchor));
  return { anchor, match: matches.find((node) => !next || !isAfter(next)(node)) };
}

/** A test of whether a node comes after `start`, or within it. With no start, each one does. */
const isAfter = (start) => (node) =>
  !start || start.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING;

/** A term that starts no word of the note is marked inside words, as search found it there. */
function markQuery(body, { terms, literals }) {
  const startsAWord = (term) => finderOf({ terms: [term], literals: [] })(body.textContent).length;
  const inner = terms.filter((term) => term.length >= SHORTEST_INNER && !startsAWord(term));
  markMatches(body, finderOf({ terms, literals: [...literals, ...inner] }));
}

/** Opens each fold and tab that hides a node. */
function reveal(node) {
  node.dispatchEvent(new Event("reveal", { bubbles: true }));
  for (let outer = node; outer; outer = outer.parentElement) {
    if (outer.matches("details")) outer.open = true;
  }
}
