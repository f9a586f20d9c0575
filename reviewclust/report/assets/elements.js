// Building blocks. Users' text enters the page only as text nodes.
const byId = (id) => document.getElementById(id);
const readJson = (id) => JSON.parse(byId(id)?.textContent ?? "null");
const facts = readJson("facts");

function once(make) {
  let made;
  return () => (made ??= make());
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const isolated = (text) => element("bdi", {}, text);
const paragraph = (className, ...children) => element("p", { className }, ...children);
const link = (route, ...children) => element("a", { href: `#${route.map((part) => encodeURIComponent(String(part).toWellFormed())).join("/")}` }, ...children);

const whole = (number) => number.toLocaleString("en");
const count = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

function figure(value, places, signed = true) {
  const options = { minimumFractionDigits: places, maximumFractionDigits: places };
  return value.toLocaleString("en", { ...options, signDisplay: signed ? "exceptZero" : "negative" }).replace("-", "−");
}

/** How many decimals show that many significant digits. */
const decimals = (value, digits) => (value ? Math.min(Math.max(digits - 1 - Math.floor(Math.log10(Math.abs(value))), 0), 12) : 0);

/** The decimals for a column of figures: the largest gets two or three digits. */
const placesFor = (values) => decimals(values.reduce((most, value) => Math.max(most, Math.abs(value)), 0) / 3, 2);

const tableRow = ([head, ...cells]) =>
  element("tr", {}, element("th", { scope: "row" }, head), cells.map((cell) => element("td", {}, cell)));

function table(titles, rows, footer = []) {
  const head = element("tr", {}, titles.map((title) => element("th", { scope: "col" }, title)));
  const parts = { thead: [head], tbody: rows.map(tableRow), tfoot: footer.map(tableRow) };
  return element("table", { className: "list" }, Object.entries(parts).map(([tag, each]) => element(tag, {}, each)));
}

const FIRST_ROWS = 200, MOST_ROWS_AT_ONCE = 5000;

/** A table that grows on request, since a browser takes seconds to lay out many thousand rows. */
function longTable(titles, items, cellsOf) {
  const list = table(titles, []), body = list.tBodies[0], more = element("button", {});
  function grow(size) {
    body.append(...items.slice(body.rows.length, body.rows.length + size).map((item) => tableRow(cellsOf(item))));
    const left = items.length - body.rows.length;
    more.hidden = left === 0;
    more.textContent = left > MOST_ROWS_AT_ONCE
      ? `Show ${whole(MOST_ROWS_AT_ONCE)} more of the other ${whole(left)}` : `Show the other ${whole(left)}`;
  }
  more.addEventListener("click", () => {
    const next = body.rows.length;
    grow(MOST_ROWS_AT_ONCE);
    body.rows[next].querySelector("a")?.focus();
  });
  grow(FIRST_ROWS);
  return [list, more];
}
