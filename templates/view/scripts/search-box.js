// The search field and its list of results.

const RESULTS_SHOWN = 30;
const searchField = find(".search input");
const searchPanel = find(".search .found");
const searchStatus = find(".search [role=status]");
const resultList = find(".search [role=listbox]");

async function showResults() {
  const text = searchField.value;
  setSearchOpen(Boolean(text.trim()));
  searchStatus.textContent = "Searching…"; // Seen only while the index is being built.
  await searchIsReady();
  if (text !== searchField.value) return; // A later call has the newer text.

  const hits = text.trim() ? search(text) : [];
  const shown = hits.slice(0, RESULTS_SHOWN);
  resultList.replaceChildren(...shown.map((hit, at) => resultRow(hit, at, text)));
  searchStatus.textContent = resultsSummary(hits.length);
  selectResult(0);
}

function resultsSummary(count) {
  if (count > RESULTS_SHOWN) return `The best ${RESULTS_SHOWN} of ${count} results`;
  return count ? counted(count, "result") : "Nothing found";
}

function resultRow({ part, terms, literals, isNamed }, at, text) {
  const { note } = part;
  const finder = finderOf({ terms, literals });
  const name = separated([unnumberedTitle(note), part.heading], " › ");
  const title = el("strong", numberOf(note), name);
  const snippet = el("span.snippet", snippetOf(part.text, finder));
  const keywords = part.keywords?.filter((keyword) => finder(keyword).length) ?? [];
  const route = keywords.length && el("small", `Route: ${keywords.join(", ")}`);
  [title, snippet, route].filter(Boolean).forEach((node) => markMatches(node, finder));
  const href = addressOf(note.id, isNamed ? {} : { at: part.anchor, q: text });
  return el(
    "a",
    { href, id: `search:${at}`, role: "option", tabIndex: -1 },
    el("span", note.type && dot(note.type), title, note.retired && badge("retired")),
    snippet,
    route,
    el("small", note.path),
  );
}

const selectedResult = () => resultList.querySelector("[aria-selected=true]");

function selectResult(at) {
  const rows = [...resultList.children];
  const row = rows.at(at % rows.length);
  selectedResult()?.removeAttribute("aria-selected");
  row?.setAttribute("aria-selected", "true");
  row?.scrollIntoView({ block: "nearest" });
  searchField.setAttribute("aria-activedescendant", row?.id ?? "");
}

function setSearchOpen(open) {
  searchPanel.hidden = !open;
  searchField.ariaExpanded = String(open);
}

function closeSearchFromOutside(event) {
  if (!event.target.closest?.(".search")) setSearchOpen(false);
}

async function onSearchKey(event) {
  if (event.isComposing) return; // The key belongs to an input method.
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    if (searchPanel.hidden) showResults();
    else selectResult([...resultList.children].indexOf(selectedResult()) + step);
  } else if (event.key === "Enter") {
    await searchIsReady();
    selectedResult()?.click();
  } else if (event.key === "Escape") {
    event.preventDefault();
    setSearchOpen(false);
    focusScreen();
  }
}

function onShortcut(event) {
  const withModifier = event.ctrlKey || event.metaKey;
  const isSlash = event.key === "/" && !withModifier && event.target !== searchField;
  if (isSlash || (event.key === "k" && withModifier)) {
    event.preventDefault();
    searchField.focus();
    searchField.select();
  }
}

function startSearch() {
  searchField.addEventListener("input", showResults);
  searchField.addEventListener("focus", showResults);
  searchField.addEventListener("keydown", onSearchKey);
  // Not on blur, since a phone blurs the field when its keyboard is put away.
  addEventListener("focusin", closeSearchFromOutside);
  addEventListener("pointerdown", closeSearchFromOutside);
  addEventListener("keydown", onShortcut);
}
