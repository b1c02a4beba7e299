// Text as search terms, and marking them where they stand.

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}`;
const LETTER = String.raw`(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])`;
const RUN = new RegExp(String.raw`(?<unspaced>[${UNSPACED}]+)|\d+(?:\.\d+)+|${LETTER}+`, "gu");
const STARTS_WITH_LETTER = new RegExp(`^${LETTER}`, "u");
// Where a word starts inside a name: `get|Element`, `HTTP|Server`.
const HUMP = String.raw`(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})`;
const HUMPS = new RegExp(HUMP, "gu");
const WORD_START = new RegExp(`(?<!${LETTER})|${HUMP}`, "uy");
const NAME = /(?<![\p{Lu}\p{Ll}\p{N}])[\p{Lu}\p{Ll}\p{N}]{4,64}(?![\p{Lu}\p{Ll}\p{N}])/gu;
const SHORTEST_INNER = 3; // A shorter term is not looked for in the middle of words.
// The words that make a question of a topic. They count only in a query that has no others.
const FILLER = new Set(
  `a an and are can do does for how i in is it my of on or should the to we what when where
  which who why with you`.split(/\s+/),
);
const CHINESE_FILLER = /为什么|怎么样?|如何|什么|[吗呢]/g;

const folded = (text) => text.normalize("NFKC").toLowerCase();

/** Enough of an English stem that "releases", "released" and "release" meet. */
function stem(word) {
  const shorter = word.replace(/(?:ies|ied|ing|ed|es|(?<!s)s|e|y)$/, "");
  return shorter.length >= 3 ? shorter : word;
}

/** Words, and each pair of characters where a script has no spaces. */
function wordsOf(text, { singles = false } = {}) {
  const words = [];
  for (const run of folded(text).matchAll(RUN)) {
    const characters = run.groups.unspaced ? [...run[0]] : [];
    if (characters.length < 2) {
      words.push(run[0]);
      continue;
    }
    characters.forEach((character, at) => {
      if (singles) words.push(character);
      if (at > 0) words.push(characters[at - 1] + character);
    });
  }
  return words;
}

/** What follows each hump of each name, so that `ElementBy` finds `getElementById`. */
function nameEndings(text) {
  const endings = [];
  for (const [name] of text.matchAll(NAME)) {
    for (const { index } of name.matchAll(HUMPS)) endings.push(folded(name.slice(index)));
  }
  return endings;
}

/** `terms` go to the index. `literals`, such as `~>` or `--force`, are looked for as typed. */
function parseQuery(query) {
  const words = wordsOf(query);
  const telling = wordsOf(query.replace(CHINESE_FILLER, " ")).filter((word) => !FILLER.has(word));
  const phrase = folded(query).trim().replace(/\s+/g, " ");
  const withoutEndMark = (piece) => piece.replace(/(?<=[\p{L}\p{N}])[?!.,。，]$/u, "");
  const hasSign = (piece) => /[^\p{L}\p{N}\p{M}'’]/u.test(piece);
  return {
    phrase,
    terms: [...new Set((telling.length ? telling : words).map(stem))],
    literals: phrase.split(" ").map(withoutEndMark).filter(hasSign),
  };
}

const escapedForPattern = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** A function that finds each literal, and each term at the start of a word or of a hump. */
function finderOf({ terms, literals }) {
  const isWord = (term) => STARTS_WITH_LETTER.test(term);
  const anyOf = (texts) => texts.map(escapedForPattern).join("|") || "(?!)";
  const anywhere = anyOf([...literals, ...terms.filter((term) => !isWord(term))]);
  const words = anyOf(terms.filter(isWord));
  const pattern = new RegExp(`${anywhere}|(?<word>${words})${LETTER}*`, "giu");
  return (text) => {
    const found = [];
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      WORD_START.lastIndex = match.index;
      if (!match.groups.word || WORD_START.test(text)) found.push(match);
      else pattern.lastIndex = match.index + String.fromCodePoint(match[0].codePointAt(0)).length;
    }
    return found;
  };
}

const markMatches = (root, finder) => wrapMatches(root, finder, "mark.match");

/** Wraps each match under `root` in an element, even one that runs across elements. */
function wrapMatches(root, finder, wrapper) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);

  const text = nodes.map((node) => node.data).join("");
  const marked = new Uint8Array(text.length);
  for (const match of finder(text)) {
    marked.fill(1, match.index, match.index + match[0].length);
  }

  let offset = 0;
  for (const node of nodes) {
    const flags = marked.subarray(offset, offset + node.length);
    offset += node.length;
    if (!flags.includes(1) || !node.data.trim()) continue;
    node.replaceWith(...markedRuns(node.data, flags, wrapper));
  }
}

function markedRuns(text, flags, wrapper) {
  const runs = [];
  let start = 0;
  for (let end = 1; end <= text.length; end++) {
    if (flags[end] === flags[start]) continue;
    const run = text.slice(start, end);
    runs.push(flags[start] ? el(wrapper, run) : run);
    start = end;
  }
  return runs;
}
