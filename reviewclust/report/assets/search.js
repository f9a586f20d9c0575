// What the search box shows: the model's reading of the query, then other terms that hold it.
const RELATED_SHOWN = 8;
const withoutAccents = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const searchKeys = once(() => lexicon().texts.map((text) => ` ${withoutAccents(text)}`));

/** Terms of the task's reviews in which a word starts with the query: those with a weight first. */
function relatedTerms(task, text) {
  const spellings = tokenise(clean(text)).map((token) => token.spelling);
  if (!spellings.length) return [];
  const wanted = withoutAccents(spellings.every(isUnspaced) ? spellings.join("") : ` ${spellings.join(" ")}`);
  const found = commonestFirst(task, lexicon().terms.filter((term) => searchKeys()[term].includes(wanted) && reviewsOf(task, term)));
  return [...found.filter((term) => groupOf(task, term)), ...found.filter((term) => !groupOf(task, term))];
}

function ratingPlaces(task) {
  const ratings = facts.tasks[task].surface.ratings.flat();
  return placesFor([Math.max(...ratings) / 2, Math.min(...ratings) / 2]) || 1;
}

function verdict(task, { readable, rating }) {
  const forTask = facts.tasks.length > 1 ? [" for ", isolated(facts.tasks[task].name)] : [];
  if (!readable) return ["The model knows too few of these words to give a rating."];
  return ["Predicted rating", ...forTask, ": ", element("b", { id: "predicted" }, figure(rating, ratingPlaces(task), false))];
}

function appliedTable(task, { contributions, total }) {
  const { intercept } = facts.tasks[task], places = ratingPlaces(task) + 1;
  const rows = contributions.filter(({ adds }) => adds).map(({ term, uses, adds }) =>
    [termCell(task, term), whole(reviewsOf(task, term)), whole(uses.length), figure(adds, places)]);
  const footer = [
    ["These terms together", "", "", element("span", { id: "total" }, figure(total, places))],
    ["Every review starts at", "", "", figure(intercept, places, false)],
    ["Score", "", "", figure(intercept + total, places, false)],
  ];
  return Object.assign(table(["Term that counts", "Reviews", "Uses", "Adds"], rows, footer), { id: "applied" });
}

function notes(task, { contributions, tokens }) {
  const found = new Set(contributions.flatMap(({ uses }) => uses.flat()));
  const spellings = (test) => [...new Set(tokens.filter(test).map((token) => (token.negated ? "not… " : "") + token.spelling))].map(isolated);
  const lines = {
    "Neutral: ": contributions.filter(({ adds }) => !adds).map(({ term }) => chip(task, term)),
    "Not among the model's terms: ": spellings((token) => token.counted && !found.has(token)),
    "Excluded from training: ": spellings((token) => token.isExcluded),
    "This page had to guess the stem of these, so “reviewclust explain” may differ: ": spellings((token) => token.isGuess && !token.isExcluded),
  };
  return Object.entries(lines)
    .filter(([, items]) => items.length)
    .map(([title, items]) => paragraph("quiet", title, items.flatMap((item, place) => (place ? [" · ", item] : [item]))));
}

function related(task, text, applied) {
  const terms = relatedTerms(task, text), others = terms.filter((term) => !applied.includes(term));
  if (!others.length) return [];
  return [
    element("h3", {}, "Other terms that hold it"),
    element("div", { id: "related" }, termTable(task, others.slice(0, RELATED_SHOWN))),
    others.length > RELATED_SHOWN && paragraph("more", link(["matches", task, text], `Open all ${count(terms.length, "term")}`)),
  ];
}

function showSearch(task, text) {
  byId("status").replaceChildren();
  byId("results").replaceChildren();
  if (!text.trim()) return;
  const found = explain(text, task), terms = found.contributions.map(({ term }) => term);
  const counts = found.contributions.some(({ adds }) => adds), { excludedLeftOut } = lexicon();
  byId("status").append(...verdict(task, found));
  const parts = [
    leftOutNotice(false),
    excludedLeftOut > 0 && paragraph("notice", `This page leaves out ${count(excludedLeftOut, "excluded phrase")}, so its total may differ from the model's.`),
    counts && appliedTable(task, found),
    counts && paragraph("quiet key", "The score is turned into the rating by a curve fitted to the true ratings.",
      rules.length_scaling && " A term adds more to a short text than to a long one."),
    ...notes(task, found),
    ...(counts ? quotesOf(task, terms.slice(0, 1)) : []),
    ...related(task, text, terms),
  ];
  byId("results").append(...parts.filter(Boolean));
}
