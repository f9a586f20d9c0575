// Users' text enters the page only as text nodes.
const CARDS = 3, CHIPS = 40, CONTEXT = 70, NOT = "not… ";
const UNSPACED = /[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}]/u;
const byId = (id) => document.getElementById(id);
const facts = JSON.parse(byId("facts").textContent);
const query = byId("query");
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
let index, keys;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

// Blind to case, accents and the spaces that tokens leave around marks.
const key = (text) =>
  text.replace(NOT, facts.negated).replace(/[’‘ʼ`´]/g, "'").normalize("NFKD").toUpperCase().toLowerCase()
    .replace(/[\u0300-\u036f\u0640\u064b-\u0652\p{Cf}\ufe0f]/gu, "").replaceAll("ς", "σ")
    .replace(/\s+/g, " ").replace(/ ?([!?.,:()"']) ?/g, "$1").trim();

// The term itself, its negation, phrases that hold it, longer words, and last the parts of a long query.
function find(typed) {
  const wanted = key(typed), negated = key(facts.negated), unspaced = UNSPACED.test(wanted);
  const holds = (whole, part) => whole.includes(part) && (unspaced || ` ${whole} `.includes(` ${part} `));
  const tiers = [[], [], [], [], [], []];
  keys.forEach((each, place) => {
    const word = each.startsWith(negated) ? each.slice(negated.length) : each;
    if (each === wanted) tiers[index.terms[place] === typed.toLowerCase() ? 0 : 1].push(place);
    else if (word === wanted) tiers[2].push(place);
    else if (holds(word, wanted)) tiers[3].push(place);
    else if (word.startsWith(wanted)) tiers[4].push(place);
    else if (each && holds(wanted, each)) tiers[5].push(place);
  });
  tiers[5].sort((a, b) => keys[b].length - keys[a].length);
  return { places: tiers.flat(), exact: tiers[0].length + tiers[1].length > 0 };
}

const toneOf = (place, task = 0) => facts.tasks[task].groups[index.figures[task][0][place]][0];

function chip(place) {
  const term = index.terms[place], negated = term.startsWith(facts.negated);
  const parts = negated ? [element("i", "", NOT.trim()), " ", element("bdi", "", term.slice(facts.negated.length))] : [term];
  return element("bdi", `term ${facts.tasks.length === 1 ? toneOf(place) : ""}`, ...parts);
}

function figures(place, task) {
  const { name, last, groups } = facts.tasks[task];
  const [group, reviews, sign, same] = index.figures[task].map((column) => column[place]);
  const label = facts.tasks.length > 1 ? [element("bdi", "", name), ": "] : [];
  const steadiness = group ? `same sign in ${sign} of ${facts.folds} fold models, same group in ${same}`
    : `neutral in ${same} of ${facts.folds} fold models`;
  const effect = element("span", `sample ${toneOf(place, task)}`, groups[group][1]);
  return element("p", "", ...label,
    ...(group ? [element("b", "", `Group ${group} of ${last}`), " · ", effect, " rating points"] : [element("b", "", "Neutral")]),
    ` · in ${count(reviews, "review")} · ${steadiness}`);
}

function passage(number, tone) {
  const [row, start, length] = index.spans.slice(3 * number, 3 * number + 3);
  const letters = Array.from(index.texts[row]), end = start + length;
  const cut = (from, to) => letters.slice(Math.max(from, 0), to).join("");
  const reach = UNSPACED.test(cut(start, end)) ? CONTEXT / 2 : CONTEXT;
  let before = cut(start - reach, start), after = cut(end, end + reach);
  if (start > reach) before = "…" + before.replace(/^\S{0,15} /, "");
  if (end + reach < letters.length) after = after.replace(/ \S{0,15}$/, "") + "…";
  return Object.assign(element("blockquote", "", before, element("mark", tone, cut(start, end)), after), { dir: "auto" });
}

function card(place) {
  const first = index.passageCounts.slice(0, place).reduce((sum, each) => sum + each, 0);
  const tone = facts.tasks.length === 1 ? toneOf(place) : "";
  const passages = Array.from({ length: index.passageCounts[place] }, (_, nth) => passage(first + nth, tone));
  if (index.texts.length && !passages.length) passages.push(element("p", "quiet", "This report holds no passage for it."));
  return element("div", "card", element("h3", "", chip(place)), ...facts.tasks.map((_, task) => figures(place, task)), ...passages);
}

function whyMissing() {
  const kept = index.terms.length;
  return kept < facts.vocabulary
    ? `To stay small, this report holds the ${count(kept, "term")} with the best evidence and support, of ${facts.vocabulary.toLocaleString("en")}; groups.csv has them all.`
    : `A term is one or two words that occur in at least ${count(facts.minReviews, "review")}.`;
}

function search() {
  index ??= JSON.parse(byId("index").textContent);
  keys ??= index.terms.map(key);
  const typed = query.value.trim().replace(/…$/, "");
  let { places, exact } = typed ? find(typed) : { places: [] };
  // A stemmed model lists one spelling of each word, and it may have another ending.
  for (let cut = 1; facts.stemmed && !places.length && cut <= 4 && typed.length - cut >= 3; cut++) {
    places = find(typed.slice(0, -cut)).places;
  }
  const cards = facts.tasks.length > 1 ? 1 : CARDS;
  byId("status").textContent = !typed ? "" : exact ? `${count(places.length, "term")} found.`
    : `No such term${places.length ? `; ${count(places.length, "similar one")} found` : ""}. ${whyMissing()}`;
  byId("results").replaceChildren(...places.slice(0, cards).map(card),
    element("div", "terms", ...places.slice(cards, cards + CHIPS).map(chip)));
}

query.addEventListener("input", search);
document.addEventListener("click", ({ target }) => {
  const term = target.closest(".term");
  if (!term || !getSelection().isCollapsed) return;
  query.value = term.textContent;
  search();
  byId("search").scrollIntoView();
});
