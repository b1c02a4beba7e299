// Shows the screen that the address names, and keeps the reader's place in each one that is left.

const SCREENS = new Map([
  ["/", contentsScreen],
  ["/review", reviewScreen],
  ["/routes", routesScreen],
  ["/graph", graphScreen],
]);
const VISITS_KEPT = 50;

// By entry of the browser's history: the screen as it was left, its scroll and its focus.
const visits = new Map();
let visit = null;
let scrollSaver = null;

function screenOf(name, place) {
  if (notesById.has(name)) return noteScreen(notesById.get(name));
  return SCREENS.has(name) ? SCREENS.get(name)(place) : notFoundScreen(name);
}

function navigate() {
  const { name, place } = currentAddress();
  const left = leaveVisit();
  if (!history.state?.key) history.replaceState({ key: Math.random() }, "");
  const { key } = history.state;

  // A jump within a note keeps its screen, so that open tabs and folds stay open.
  const isJump = left?.name === name && left.topic === place.topic && !place.q && !place.quote;
  const isNew = !visits.has(key);
  const screen = () => (isJump ? left.screen : screenOf(name, place));
  visit = visits.get(key) ?? { name, topic: place.topic, screen: screen() };
  visits.set(key, visit);
  if (visits.size > VISITS_KEPT) visits.delete(visits.keys().next().value);

  find("main").replaceChildren(visit.screen);
  const title = visit.screen.querySelector("h1").textContent;
  document.title = `${title} · ${name === "/" ? "Pensieve" : bank.name}`;
  closeOverlays();
  showInSidebar(name);
  if (name === "/graph") showGraph(visit.screen, place.note, isNew);
  else hideGraph();

  const scroll = visit.scroll ?? history.state.scroll; // The state outlives a reload.
  if (scroll === undefined) {
    goToPlace(place);
  } else {
    scrollTo(0, scroll);
    focusScreen(visit.focus);
  }
  followReading();
}

function leaveVisit() {
  clearTimeout(scrollSaver);
  if (visit) {
    visit.scroll = scrollY;
    visit.focus = visit.screen.contains(document.activeElement) ? document.activeElement : null;
  }
  return visit;
}

function goToPlace(place) {
  const { anchor, match } = findPlace(visit.screen, place);
  [anchor, match].filter(Boolean).forEach(reveal);
  scrollTo(0, 0);
  anchor?.scrollIntoView();
  const isOutOfSight = match?.getBoundingClientRect().bottom > innerHeight;
  if (isOutOfSight) match.scrollIntoView({ block: "center" });
  if (anchor) anchor.tabIndex = -1;
  focusScreen(anchor);
}

/** The keyboard carries on from the text, as it would after loading a page. */
function focusScreen(node) {
  (node ?? visit.screen.querySelector("h1")).focus({ preventScroll: true });
}

function closeOverlays() {
  setMenuOpen(false);
  setSearchOpen(false);
}

/** A link to the address that is already shown changes no address, and must still lead there. */
function onClick(event) {
  const link = event.target.closest("a[href^='#']");
  if (link?.hash !== location.hash || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  closeOverlays();
  goToPlace(currentAddress().place);
}

function onScroll() {
  followReading();
  clearTimeout(scrollSaver);
  const save = () => history.replaceState({ ...history.state, scroll: scrollY }, "");
  scrollSaver = setTimeout(save, 200);
}

history.scrollRestoration = "manual";
find(".name").textContent = bank.name;
find(".skip").addEventListener("click", () => focusScreen());
addEventListener("hashchange", navigate);
addEventListener("click", onClick);
addEventListener("scroll", onScroll, { passive: true });
startSidebar();
startSearch();
navigate();
