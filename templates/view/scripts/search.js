// Finding the sections that match a query. MiniSearch ranks words; signs are matched as typed.

const SEARCH_OPTIONS = {
  boost: { title: 2, heading: 2.5, labels: 1.5 },
  tokenize: (joined) => joined.split(" "), // `parseQuery` has made the terms.
  processTerm: (term) => term,
};
const PHRASE_BOOST = 2;
const RETIRED_BOOST = 0.3;
const SECTIONS_PER_NOTE = 3;
const SNIPPET = { before: 40, length: 170 };
const HEADINGS = ":is(h1, h2, h3, h4, h5, h6)[data-anchor]";

const sections = [];
const searchIndex = new MiniSearch({
  fields: ["title", "heading", "labels", "text"],
  tokenize: (text) => [...wordsOf(text, { singles: true }), ...nameEndings(text)],
  processTerm: stem,
});
let indexing = null;

// A route's keywords find its entry. If the page lacks that, they find the table of routes.
const ROUTES_SCREEN = {
  id: "/routes",
  title: "Routes",
  number: null,
  aliases: [],
  tags: [],
  html: "",
};
const keywordsByEntry = new Map();
for (const { entry, keywords } of bank.routes) {
  const id = notesById.has(entry) ? entry : ROUTES_SCREEN.id;
  keywordsByEntry.set(id, [...(keywordsByEntry.get(id) ?? []), ...keywords]);
}

/** Builds the index once, in slices, so that typing stays smooth in a large bank. */
function searchIsReady() {
  indexing ??= (async () => {
    let sliceStart = performance.now();
    for (const note of [...bank.notes, ...(bank.routes.length ? [ROUTES_SCREEN] : [])]) {
      for (const part of sectionsOf(note)) {
        part.id = sections.length;
        part.whole = folded(`${part.heading || part.title} ${part.labels} ${part.text}`);
        sections.push(part);
        searchIndex.add(part);
      }
      if (performance.now() - sliceStart > 40) {
        await new Promise((resume) => setTimeout(resume));
        sliceStart = performance.now();
      }
    }
  })();
  return indexing;
}

function sectionsOf(note) {
  const { title } = note;
  const keywords = keywordsByEntry.get(note.id) ?? [];
  const names = [note.id, ...note.aliases, ...note.tags, ...keywords];
  const labels = [...names, note.model?.query ?? ""].join(" ");
  const opening = { note, title, labels, keywords, heading: "", anchor: "", text: "" };
  const parts = [{ ...opening, isOpening: true }];
  const { content } = el("template", { innerHTML: note.html });
  content.querySelectorAll("sup").forEach((mark) => mark.replaceWith(" "));
  for (const node of content.childNodes) {
    if (node.matches?.(HEADINGS)) {
      const { anchor } = node.dataset;
      parts.push({ note, title, labels: "", heading: node.textContent, anchor, text: "" });
    } else {
      parts.at(-1).text += node.textContent;
    }
  }
  for (const part of parts) part.text = part.text.replace(/\s+/g, " ").trim();
  return parts;
}

/** The notes that the query names, then the best sections, each with what it matched. */
function search(text) {
  const query = parseQuery(text);
  const inner = query.terms.filter(isOnlyInsideWords);
  const hits = new Map();
  for (const { id, score, queryTerms, terms } of wordMatches(query.terms, !inner.length)) {
    hits.set(id, { ...newHit(sections[id]), score, terms, covered: queryTerms.length });
  }
  for (const part of sections) {
    const held = [...query.literals, ...inner].filter((piece) => part.whole.includes(piece));
    if (!held.length) continue;
    const hit = hits.get(part.id) ?? newHit(part);
    hit.covered += held.length;
    hit.literals = held;
    hits.set(part.id, hit);
  }
  const openings = sections.filter((part) => part.isOpening);
  const named = namedBy(query, openings).map((part) => hits.get(part.id) ?? newHit(part));
  for (const hit of named) hit.isNamed = true;
  return [...new Set([...named, ...ranked([...hits.values()], query)])];
}

const newHit = (part) => ({ part, score: 1, terms: [], covered: 0, literals: [] });

function wordMatches(terms, mayBeMistyped) {
  const prefix = (term, at) => term.length > 3 || at === terms.length - 1; // It is being typed.
  const found = searchIndex.search(terms.join(" "), { ...SEARCH_OPTIONS, prefix });
  if (found.length || !mayBeMistyped) return found;
  const fuzzy = (term) => /^\p{L}{5,}$/u.test(term) && 0.25;
  return searchIndex.search(terms.join(" "), { ...SEARCH_OPTIONS, prefix, fuzzy });
}

/** Whether a term starts no word and stands within one, as `addr` does in `getaddrinfo`. */
function isOnlyInsideWords(term) {
  if (term.length < SHORTEST_INNER) return false;
  if (searchIndex.search(term, { ...SEARCH_OPTIONS, prefix: true }).length) return false;
  return sections.some((part) => part.whole.includes(term));
}

function ranked(hits, query) {
  for (const hit of hits) {
    if (hit.part.whole.includes(query.phrase)) hit.score *= PHRASE_BOOST;
    if (hit.part.note.retired) hit.score *= RETIRED_BOOST;
  }
  const mostCovered = hits.reduce((most, hit) => Math.max(most, hit.covered), 0);
  const relevant = hits.filter((hit) => hit.covered > mostCovered / 2);
  const literalsIn = (hit) => hit.literals.length;
  relevant.sort((one, other) => literalsIn(other) - literalsIn(one) || other.score - one.score);

  const listed = new Map();
  return relevant.filter(({ part }) => {
    listed.set(part.note, (listed.get(part.note) ?? 0) + 1);
    return listed.get(part.note) <= SECTIONS_PER_NOTE;
  });
}

/** The stretch of `text` that holds the most different matches. */
function snippetOf(text, finder) {
  const matches = finder(text).slice(0, 100);
  let best = { start: 0, worth: 0 };
  for (const { index } of matches) {
    const end = index + SNIPPET.length - SNIPPET.before;
    const near = matches.filter((match) => match.index >= index && match.index < end);
    const worth = new Set(near.map((match) => folded(match[0]))).size;
    if (worth > best.worth) best = { start: Math.max(0, index - SNIPPET.before), worth };
  }
  const end = best.start + SNIPPET.length;
  let stretch = text.slice(best.start, end);
  // A word that was cut goes, unless it is so long that it may be a script without spaces.
  if (best.start > 0) stretch = `…${stretch.replace(/^\S{0,20}\s/, "")}`;
  if (end < text.length) stretch = `${stretch.replace(/\s\S{0,20}$/, "")}…`;
  return stretch;
}
