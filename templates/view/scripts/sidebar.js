// The sidebar: the screens, then the notes by type, then the docs by folder.

const sidebar = find(".sidebar");
const menuButton = find(".menu");

const newGroup = (name) => ({ name, notes: [], groups: new Map(), size: 0 });
const collator = new Intl.Collator(undefined, { numeric: true });
const tree = buildTree();

function groupNames(note) {
  if (!note.folders) return [TYPES[note.type].group];
  return note.folders.length ? note.folders : ["Project"];
}

function buildTree() {
  const root = newGroup("");
  for (const note of [...bank.notes].sort(inReadingOrder)) {
    let group = root;
    for (const name of groupNames(note)) {
      if (!group.groups.has(name)) group.groups.set(name, newGroup(name));
      group = group.groups.get(name);
      group.size += 1;
    }
    group.notes.push(note);
  }
  return root;
}

function inReadingOrder(one, other) {
  const types = Object.keys(TYPES);
  const rank = (note) => (note.folders ? types.length : types.indexOf(note.type));
  const folder = (note) => note.folders?.join("/") ?? "";
  const opensFolder = (note) => /(^|[/:])(index|readme)$/i.test(note.id);
  return (
    rank(one) - rank(other) ||
    collator.compare(folder(one), folder(other)) ||
    one.retired - other.retired ||
    opensFolder(other) - opensFolder(one) ||
    (isFact(one) ? other.date.localeCompare(one.date) : collator.compare(one.id, other.id))
  );
}

/** The notes that stand beside this one in the sidebar, itself among them. */
function siblingsOf(note) {
  return groupNames(note).reduce((group, name) => group.groups.get(name), tree).notes;
}

function groupElement(group) {
  const summary = el("summary", group.name, el("small", String(group.size)));
  group.element = el("details", summary);
  group.element.addEventListener("toggle", () => fillGroup(group));
  return group.element;
}

/** A group's rows are made when it first opens, since a bank may hold many thousands. */
function fillGroup(group) {
  if (group.rows) return;
  const rows = [...group.notes.map(noteRow), ...[...group.groups.values()].map(groupElement)];
  group.rows = el("div.rows", rows);
  group.element.append(group.rows);
}

/** A model's state. Any other note is stale if `review` says so. */
function stateOf(note) {
  const isStale = itemsOf(note).some((item) => item.kind === "stale_note");
  return note.model?.state ?? (isStale ? "stale" : "fresh");
}

function stateBadge(note) {
  const state = stateOf(note);
  return state !== "fresh" && badge(state, state);
}

function noteRow(note) {
  const title = [numberOf(note), el("span.title", unnumberedTitle(note))];
  const row = sidebarRow(note.id, title, stateBadge(note));
  row.classList.toggle("retired", note.retired);
  return row;
}

function sidebarRow(name, title, mark) {
  const row = el("a", { href: addressOf(name) }, title, mark);
  row.dataset.name = name;
  return row;
}

function showInSidebar(name) {
  const note = notesById.get(name);
  let group = tree;
  for (const groupName of note ? groupNames(note) : []) {
    group = group.groups.get(groupName);
    fillGroup(group);
    group.element.open = true;
  }
  sidebar.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const row = sidebar.querySelector(`[data-name="${CSS.escape(name)}"]`);
  row?.setAttribute("aria-current", "page");
  row?.scrollIntoView({ block: "nearest" });
}

/** On a narrow screen the sidebar is a drawer. */
function setMenuOpen(open) {
  menuButton.ariaExpanded = String(open);
  document.body.classList.toggle("menu-open", open);
  if (open) sidebar.querySelector("[aria-current]")?.focus();
}

function startSidebar() {
  const tally = (items) => items.length && badge(String(items.length), "stale");
  const screens = el(
    "div.screens",
    sidebarRow("/", "Contents"),
    sidebarRow("/review", "Review", tally(bank.review)),
    sidebarRow("/routes", "Routes", tally(bank.routes.filter((route) => !route.served))),
    sidebarRow("/graph", "Graph"),
  );
  sidebar.append(el("div", screens, [...tree.groups.values()].map(groupElement)));

  menuButton.addEventListener("click", () => setMenuOpen(menuButton.ariaExpanded === "false"));
  sidebar.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    setMenuOpen(false);
    menuButton.focus();
  });
}
