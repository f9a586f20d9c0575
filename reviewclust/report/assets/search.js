// What the search box shows: the model's reading of the query, then other terms that hold it.
const RELATED_SHOWN = 8;
const withoutAccents = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const searchKeys = once(() => lexicon().texts.map((text) => ` ${withoutAccents(text)}`));

/** Terms of the task's reviews in which a word starts with the query, the commonest first. */
function relatedTerms(task, text) {
  const spellings = tokenise(clean(text)).map((token) => token.spelling);
  if (!spellings.length) return [];
  const wanted = withoutAccents(spellings.every(isUnspaced) ? spellings.join("") : ` ${spellings.join(" ")}`);
  return commonestFirst(task, lexicon().terms.filter((term) => searchKeys()[term].includes(wanted) && reviewsOf(task, term)));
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

const counts = ({ adds, intensifies }) => adds || intensifies;

function appliedTable(task, { contributions, total, intensity }) {
  const { intercept, intensityIntercept, intensities } = facts.tasks[task], places = ratingPlaces(task) + 1;
  const sums = (score, second, signed) => [figure(score, places, signed), ...(intensities.some(Boolean) ? [figure(second, places, signed)] : [])];
  const rows = contributions.filter(counts).map(({ term, uses, adds, intensifies }) => {
    const group = groupOf(task, term), effect = [effectOf(task, term), group > 0 && element("small", {}, link(["group", task, "groups", group], `group ${group}`))];
    return [[termCell(task, term), uses.length > 1 && ` × ${uses.length}`], whole(reviewsOf(task, term)), effect, ...sums(adds, intensifies, true)];
  });
  const footer = [
    ["These terms together", "", "", ...sums(total, intensity - intensityIntercept, true)],
    ["Every review starts at", "", "", ...sums(intercept, intensityIntercept, false)],
    ["In all", "", "", ...sums(intercept + total, intensity, false)],
  ];
  const titles = ["Term that counts", "Reviews", "Effect", "Adds to score", "Adds to intensity"].slice(0, footer[0].length);
  return Object.assign(table(titles, rows, footer), { id: "applied" });
}

/** Of the phrase as typed, or else of its strongest term. */
function foundPassages(task, { tokens, contributions, total }) {
  const own = tokens.filter((token) => !token.isJoint), words = own.map((token) => token.word);
  const strongest = contributions.find(({ adds }) => adds)?.term;
  if (!passages() || !words.length) return [];
  // "good" is not looked for in "not good", where it is another term.
  const typed = sentencesWith(task, words, total ? (total < 0 ? "down2" : "up2") : "", PASSAGES_FOUND, ([first], column) => !first.negated && [BARE, column].includes(own[0].column));
  const others = typed.length || strongest === undefined ? [] : termPassages(task, strongest, 3);
  if (!typed.length && !others.length) return [];
  const title = typed.length ? "Reviews that say it" : ["This page holds no passage with just these words. Some with ", chip(task, strongest)];
  return [element("div", { id: "found" }, element("h3", {}, title), typed, others)];
}

function notes(task, { contributions, tokens }) {
  const found = new Set(contributions.flatMap(({ uses }) => uses.flat()));
  const spellings = (test) => [...new Set(tokens.filter(test).map((token) => (token.negated ? "not… " : "") + token.spelling))].map(isolated);
  const lines = {
    "Neutral: ": contributions.filter((each) => !counts(each)).map(({ term }) => [chip(task, term), ` (${count(reviewsOf(task, term), "review")})`]),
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
  const isScored = found.contributions.some(counts), { excludedLeftOut } = lexicon();
  byId("status").append(...verdict(task, found));
  const parts = [
    leftOutNotice(false),
    excludedLeftOut > 0 && paragraph("notice", `This page leaves out ${count(excludedLeftOut, "excluded phrase")}, so its total may differ from the model's.`),
    isScored && appliedTable(task, found),
    isScored && paragraph("quiet key", facts.tasks[task].intensities.some(Boolean)
      ? "The rating is read from the two sums, off a table fitted to the true ratings: the score says which way, and the intensity how far."
      : "The score is turned into the rating by a curve fitted to the true ratings.",
      rules.length_scaling && " A term adds more to a short text than to a long one."),
    ...notes(task, found),
    twinsPart(task, terms),
    ...foundPassages(task, found),
    ...related(task, text.trim(), [...terms, ...terms.flatMap(twinsOf)]),
  ];
  byId("results").append(...parts.filter(Boolean));
}
