// The notes that a query names outright. They come before any that only mention it.

const ONLY_A_NUMBER = /^(\p{L}*)[-_ #]*(\d{1,5})[.号]?$/gu;
const KIND_AND_NUMBER = /(?<!\p{L})(\p{L}+)[-_ #]*(\d{1,5})(?!\.?\d)/gu;

/**
 * Of the notes' opening sections, those whose number, title, file or keyword is the whole query,
 * and then the records that it mentions, as "what is ADR-8" does.
 */
function namedBy(query, openings) {
  const numberedBy = (pattern) => {
    const mentions = [...query.phrase.matchAll(pattern)];
    return ({ note }) => mentions.some(([, kind, digits]) => isRecord(note, kind, digits));
  };
  const isAmong = (names) => names.some((name) => isSameName(name, query));
  const ways = [
    numberedBy(ONLY_A_NUMBER),
    ({ note }) => isAmong([note.title, note.id, note.path ?? ""]),
    ({ note }) => isAmong([unnumberedTitle(note), ...note.aliases]),
    ({ note }) => note.number !== null && isAmong(namesOfRecord(note)),
    ({ keywords }) => isAmong(keywords),
    numberedBy(KIND_AND_NUMBER),
  ];
  openings.sort((one, other) => Boolean(one.note.retired) - Boolean(other.note.retired));
  return [...new Set(ways.flatMap((way) => openings.filter(way)))];
}

/** Whether a note has this number, and is of the kind that ends the words before it, if any. */
function isRecord(note, before, digits) {
  if (note.number !== Number(digits)) return false;
  return !before || kindsOfRecord(note).includes(stem(wordsOf(before).at(-1)));
}

/** A record's file, with and without its ending, and its number followed by its title. */
function namesOfRecord(note) {
  const last = (path) => path.split("/").at(-1);
  return [last(note.path), last(note.id), `${note.number} ${unnumberedTitle(note)}`];
}

/** The words that may stand before a record's number, such as "ADR", "RFC" or "decision". */
function kindsOfRecord({ id, type, title, aliases }) {
  const names = [id.replace(/\d[^/]*$/, ""), type, title.match(/^\D*(?=\d)/) ?? "", ...aliases];
  return wordsOf(names.join(" ")).map(stem);
}

/** Case, spacing and punctuation aside. But the signs of `--force` or `C#` must be there. */
function isSameName(name, { phrase, literals }) {
  const bare = (text) => text.replace(/(?!#)[\s\p{P}`]/gu, "");
  const own = folded(name);
  if (own === phrase) return true;
  if (!bare(own) || bare(own) !== bare(phrase)) return false;
  return literals.every((literal) => !/^[-.@/]/.test(literal) || own.includes(literal));
}
