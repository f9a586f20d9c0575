// Every view has an address, so links work by keyboard, and Back undoes the last step.
// Each step of the history remembers its task, its query, and how many lists deep it is.
const dialog = document.querySelector("dialog"), query = byId("query"), taskChoice = byId("task");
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

function showDialog(title, parts) {
  byId("dialog-title").replaceChildren(...[title].flat());
  byId("dialog-body").replaceChildren(...parts.filter(Boolean));
  byId("dialog-body").scrollTop = 0;
  if (dialog.open) byId("close").focus();
  else dialog.showModal();
}

// Results stay as they are under a list, so that the focus can return to the link that opened it.
function refreshSearch() {
  const search = `${state.task}/${state.query}`;
  if (search !== searched) showSearch(state.task, state.query);
  searched = search;
}

function show() {
  clearTimeout(pendingAddress);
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
  if (query.value !== state.query) query.value = state.query;
  refreshSearch();
  if (view) showDialog(...view(task, rest));
  else dialog.close();
  if (target?.matches("details")) target.open = true;
  if (isNew) (isSearch ? byId("search") : target)?.scrollIntoView();
}

function rememberQuery() {
  const address = `#search/${state.task}/${encodeURIComponent(state.query.toWellFormed())}`;
  history[location.hash.startsWith("#search/") ? "replaceState" : "pushState"](state, "", address);
}

// A whole query is one step of the history. Browsers refuse to rewrite that at every key.
function typed() {
  state = { ...state, query: query.value };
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

// Paper cannot be clicked, so the costliest themes and whatever else is folded away are printed open.
function unfoldForPrint() {
  const folded = document.querySelectorAll("main details:not([open], .baseline, .theme:nth-of-type(n + 6))");
  for (const each of folded) each.open = true;
  addEventListener("afterprint", () => folded.forEach((each) => (each.open = false)), { once: true });
}

query.addEventListener("input", typed);
query.addEventListener("change", rememberQuery);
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
