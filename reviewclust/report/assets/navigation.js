// Every view has an address, so links work by keyboard, and Back undoes the last step.
// Each step of the history remembers its task, its query, and how many lists deep it is.
const dialog = document.querySelector("dialog"), query = byId("query"), taskChoice = byId("task");
const VIEWS = new Map(Object.entries({
  term: termView, group: groupView, set: setView, sets: setsView, matches: matchesView, complaints: complaintsView,
  complaint: topicView("complaint"), theme: topicView("theme"), segment: segmentView, breakdown: breakdownView,
}));
const cells = [...document.querySelectorAll("[data-cell]")];
const openLists = []; // by depth, each as it was left, so that Back finds the place
let openList;
let state = { task: 0, query: "", depth: 0 };
let searched = "", pendingAddress;

function currentRoute() {
  const [kind, task, ...rest] = location.hash.slice(1).split("/");
  try {
    return { kind, task: facts.tasks[task] ? +task : undefined, rest: decodeURIComponent(rest.join("/")) };
  } catch {
    return { kind }; // an address typed by hand may not decode
  }
}

function showTask(task) {
  if (!taskChoice) return;
  Object.assign(taskChoice, { selectedIndex: task, hidden: false });
  for (const each of document.querySelectorAll("[data-task]")) each.hidden = +each.dataset.task !== task;
  for (const each of document.querySelectorAll("[data-row]")) each.classList.toggle("own", +each.dataset.row === task);
  for (const each of document.querySelectorAll("[data-section]")) each.hash = `${each.dataset.section}-${task}`;
}

function showList(make, isNew) {
  if (isNew || openLists[state.depth]?.address !== location.hash) {
    const [title, parts] = make().map((each) => [each].flat(Infinity).filter(Boolean));
    openLists[state.depth] = { address: location.hash, title, parts, scrollTop: 0 };
  }
  const body = byId("dialog-body"), { title, parts, scrollTop, focused } = (openList = openLists[state.depth]);
  byId("dialog-title").replaceChildren(...title);
  body.replaceChildren(...parts);
  if (!dialog.open) dialog.showModal();
  // The arrow keys scroll whatever has the focus, and a list can be scrolled only once it is shown.
  (body.contains(focused) ? focused : body).focus({ preventScroll: true });
  body.scrollTop = scrollTop;
}

// Results stay as they are under a list, so that the focus can return to the link that opened it.
function refreshSearch() {
  const search = `${state.task}/${state.query}`;
  if (search !== searched) showSearch(state.task, state.query);
  searched = search;
}

// A query with a text for each column has joints between them, as in the model.
function fillBoxes() {
  const parts = state.query.split(rules.joint), values = parts.length === cells.length ? ["", ...parts] : [state.query];
  [query, ...cells].forEach((box, place) => box.value === (values[place] ?? "") || (box.value = values[place] ?? ""));
}

function show() {
  clearTimeout(pendingAddress);
  if (dialog.open) Object.assign(openList, { scrollTop: byId("dialog-body").scrollTop, focused: document.activeElement });
  const { kind, task, rest } = currentRoute(), view = task !== undefined && VIEWS.get(kind);
  const target = task === undefined ? byId(kind) : null, isNew = !history.state;
  const isSearch = kind === "search" && task !== undefined;
  state = history.state ?? {
    task: +(target?.closest("[data-task]")?.dataset.task ?? (isSearch ? task : state.task)),
    query: isSearch ? rest : state.query,
    depth: view ? state.depth + 1 : 0,
  };
  if (isNew) history.replaceState(state, "");
  showTask(state.task);
  fillBoxes();
  refreshSearch();
  if (view) showList(() => view(task, rest), isNew);
  else dialog.close();
  if (isNew) (isSearch ? byId("search") : target)?.scrollIntoView();
}

function rememberQuery() {
  const address = `#search/${state.task}/${encodeURIComponent(state.query.toWellFormed())}`;
  history[location.hash.startsWith("#search/") ? "replaceState" : "pushState"](state, "", address);
}

// A whole query is one step of the history. Browsers refuse to rewrite that at every key.
function typed({ target }) {
  state = { ...state, query: target === query ? query.value : cells.map((box) => box.value).join(rules.joint) };
  fillBoxes();
  refreshSearch();
  clearTimeout(pendingAddress);
  if (location.hash.startsWith("#search/")) pendingAddress = setTimeout(rememberQuery, 300);
  else rememberQuery();
}

function go(change, address, replace) {
  history[replace ? "replaceState" : "pushState"]({ ...state, depth: 0, ...change }, "", address);
  show();
}

function closeDialog(event) {
  event.preventDefault();
  if (state.depth > 0) history.go(-state.depth);
  else go({}, "#", true);
}

// Paper cannot be clicked, so what is folded away is printed open.
function unfoldForPrint() {
  markMisses();
  const folded = document.querySelectorAll("main details:not([open], .baseline), dialog details:not([open])");
  for (const each of folded) each.open = true;
  addEventListener("afterprint", () => folded.forEach((each) => (each.open = false)), { once: true });
}

// Marking needs all the terms, which a page that only opens has no need to unpack.
const markMisses = once(() => [...document.querySelectorAll("[data-miss]")].map(markMiss));
if (byId("misses")) new IntersectionObserver((seen) => seen.some((each) => each.isIntersecting) && markMisses()).observe(byId("misses"));

for (const box of [query, ...cells]) {
  box.addEventListener("input", typed);
  box.addEventListener("change", rememberQuery);
}
taskChoice?.addEventListener("change", () => go({ task: taskChoice.selectedIndex }, `#answer-${taskChoice.selectedIndex}`));
byId("close").addEventListener("click", closeDialog);
dialog.addEventListener("cancel", closeDialog);
dialog.addEventListener("click", (event) => {
  if (event.target === dialog) closeDialog(event);
  // A link to the open list adds no step to the history, so it must not count as one.
  if (event.target.closest("a")?.href === location.href) event.preventDefault();
});
addEventListener("popstate", show);
addEventListener("beforeprint", unfoldForPrint);
// A page that opens on a list has no earlier step to go back to.
if (!history.state && VIEWS.has(currentRoute().kind)) history.replaceState({ ...state, task: currentRoute().task ?? 0 }, "");
show();
