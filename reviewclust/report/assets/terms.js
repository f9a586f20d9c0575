// Terms as the script shows them.
const parsedLists = [];
const listsOf = (task) => (parsedLists[task] ??= readJson(`lists-${task}`) ?? { sets: [], phrases: {}, complaint: [], theme: [], breakdowns: [] });
const phraseOf = (task, label) => (Object.hasOwn(listsOf(task).phrases, label) ? listsOf(task).phrases[label] : "");
const toneOf = (task, term) => facts.tasks[task].tones[groupOf(task, term)];
const isUnsteady = (task, term) => groupOf(task, term) > 0 && (steadinessOf(task, term) < facts.steady || !reviewsOf(task, term));
const commonestFirst = (task, terms) => terms.toSorted((a, b) => reviewsOf(task, b) - reviewsOf(task, a));

function wording(term) {
  const { texts, columns } = lexicon();
  return [
    !!columns.negated[term] && [element("i", {}, "not…"), " "], isolated(texts[term]),
    columns.textColumn && [" ", element("i", {}, "[", isolated(rules.columns[columnOf(term)]), "]")],
  ];
}

function chip(task, term) {
  const label = lexicon().labels[term];
  const className = `term ${toneOf(task, term)} ${isUnsteady(task, term) ? "unsteady" : ""}`;
  return Object.assign(link(["term", task, label], wording(term)), { className });
}

/** Empty unless the weight owes more to something else than to the task's own reviews. */
function originOf(task, term) {
  const origin = lexicon().columns.origin[term];
  if (!groupOf(task, term) || (!origin && reviewsOf(task, term))) return "";
  return `weight from the ${origin ? facts.origins[origin] : "other tasks"}`;
}

function termCell(task, term) {
  const origin = originOf(task, term);
  return [chip(task, term), origin && element("small", {}, origin)];
}

function effectOf(task, term) {
  const { effects } = facts.tasks[task], group = groupOf(task, term);
  return group ? figure(effects[columnOf(term)][group], placesFor(effects.flat())) : "neutral";
}

const chanceOf = (task, term) => (groupOf(task, term) && reviewsOf(task, term) ? percent(Math.min(steadinessOf(task, term), 0.99)) : "–");
const TERM_TITLES = ["Reviews", "Effect", "Chance it holds"];
const termFigures = (task, term) => [whole(reviewsOf(task, term)), effectOf(task, term), chanceOf(task, term)];
const termTable = (task, terms) => longTable(["Term", ...TERM_TITLES], terms, (term) => [termCell(task, term), ...termFigures(task, term)]);

function leftOutNotice(includeNeutral) {
  const { termsLeftOut, weightedLeftOut } = lexicon();
  if (weightedLeftOut) {
    return paragraph("notice left-out", `To stay small, this page leaves out the ${count(weightedLeftOut, "rarest weighted term")}, so its lists and totals may be incomplete. groups.csv has every term, and “reviewclust explain” is exact.`);
  }
  return includeNeutral && termsLeftOut > 0
    && paragraph("quiet left-out", `To stay small, this page leaves out the ${count(termsLeftOut, "rarest neutral term")}; groups.csv has them all.`);
}
