// The notes that a query names outright. They come before any that only mention it.

/** Of the notes' opening sections, those whose number, title, id or keyword is the whole query. */
function namedBy(query, openings) {
  const [, kind, digits] = query.phrase.match(/^(\p{L}*)[-_ #]*(\d{1,5})[.号]?$/u) ?? [];
  const hasNumber = (note) =>
    note.number === Number(digits) && (!kind || kindsOfRecord(note).includes(stem(kind)));
  const isAmong = (names) => names.some((name) => isSameName(name, query));
  const ways = [
    ({ note }) => hasNumber(note),
    ({ note }) => isAmong([note.title, note.id, note.path ?? ""]),
    ({ note }) => isAmong([unnumberedTitle(note), ...note.aliases]),
    ({ keywords }) => isAmong(keywords),
  ];
  openings.sort((one, other) => Boolean(one.note.retired) - Boolean(other.note.retired));
  return [...new Set(ways.flatMap((way) => openings.filter(way)))];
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
